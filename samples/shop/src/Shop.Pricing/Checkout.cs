using Shop.Domain;

namespace Shop.Pricing;

public sealed record Receipt(Order Order, decimal Discount, decimal Total);

public sealed class Checkout(IEnumerable<IDiscount> discounts)
{
    public Receipt Settle(Order order)
    {
        var discount = discounts.Sum(each => each.AmountFor(order));
        return new Receipt(order, discount, Math.Max(0, order.Total - discount));
    }
}
