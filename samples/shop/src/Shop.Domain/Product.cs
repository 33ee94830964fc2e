namespace Shop.Domain;

public sealed record Product(string Sku, string Name, decimal Price);
