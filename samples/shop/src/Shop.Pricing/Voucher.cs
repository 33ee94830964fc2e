using Shop.Domain;

namespace Shop.Pricing;

public sealed class Voucher(decimal amount) : IDiscount
{
    public decimal AmountFor(Order order) => order is { Total: >= 50 } ? amount : 0;
}
