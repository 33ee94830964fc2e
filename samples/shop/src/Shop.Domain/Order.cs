namespace Shop.Domain;

public sealed class Order(string customer)
{
    private readonly List<OrderLine> _lines = [];

    public string Customer { get; } = customer;

    public IReadOnlyList<OrderLine> Lines => _lines;

    /// <summary>The price of all lines, before discounts.</summary>
    public decimal Total => _lines.Sum(line => line.Total);

    public void Add(Product product) => Add(product, 1);

    public void Add(Product product, int quantity)
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(quantity);
        _lines.Add(new OrderLine(product, quantity));
    }
}
