using Shop.Domain;

namespace Shop.Pricing;

public interface IDiscount
{
    /// <summary>How much to take off <see cref="Order.Total"/>.</summary>
    decimal AmountFor(Order order);
}
