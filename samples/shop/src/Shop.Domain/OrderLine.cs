namespace Shop.Domain;

public sealed record OrderLine(Product Product, int Quantity)
{
    public decimal Total => Product.Price * Quantity;
}
