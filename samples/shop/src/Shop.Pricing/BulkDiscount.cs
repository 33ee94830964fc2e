using Shop.Domain;

namespace Shop.Pricing;

public sealed class BulkDiscount(int minimumQuantity, decimal rate) : IDiscount
{
    public decimal AmountFor(Order order) =>
        order.Lines.Where(line => line.Quantity >= minimumQuantity).Sum(line => line.Total * rate);
}
