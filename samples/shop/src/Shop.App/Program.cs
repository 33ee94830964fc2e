using Shop.Domain;
using Shop.Pricing;

var order = new Order("Corner Cafe");
order.Add(new Product("TEA-250", "Green tea, 250 g", 6.50m), 12);
order.Add(new Product("POT-1", "Teapot", 24m));

var checkout = new Checkout([new BulkDiscount(minimumQuantity: 10, rate: 0.1m), new Voucher(5m)]);
var receipt = checkout.Settle(order);

Console.WriteLine($"{order.Customer}: {order.Total:F2} less {receipt.Discount:F2} is {receipt.Total:F2}");
