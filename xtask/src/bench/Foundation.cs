//- Foundation/Entity.cs
namespace Foundation;

public abstract class Entity
{
    public Guid Id { get; init; } = Guid.NewGuid();

    public DateTimeOffset Changed { get; private set; }

    public void Touch(IClock clock) => Changed = clock.Now;

    public virtual string Describe() => Id.ToString("N");
}
//- Foundation/Outcome.cs
namespace Foundation;

public readonly record struct Outcome<T>(T? Value, string? Problem)
{
    public bool Succeeded => Problem is null;

    public static implicit operator Outcome<T>(T value) => new(value, null);

    public static Outcome<T> Refuse(string problem) => new(default, problem);
}
//- Foundation/Money.cs
namespace Foundation;

public readonly record struct Money(decimal Amount)
{
    public static Money operator +(Money left, Money right) => new(left.Amount + right.Amount);

    public Money Times(decimal factor) => new(decimal.Round(Amount * factor, 2));
}
//- Foundation/Contracts.cs
namespace Foundation;

public interface IClock
{
    DateTimeOffset Now { get; }
}

public interface IJournal
{
    void Record(string message, params object?[] values);
}

public interface IRule<in T>
{
    IEnumerable<string> Check(T subject);
}

public interface IStore<T> where T : Entity
{
    Task<T?> FindAsync(Guid id, CancellationToken cancellation);

    Task SaveAsync(T entity, CancellationToken cancellation);

    IEnumerable<T> Everything();
}
//- Foundation/Guard.cs
namespace Foundation;

public static class Guard
{
    public static T Present<T>(T? value, string name) where T : class => value ?? throw new ArgumentNullException(name);

    public static Money SumOf<T>(this IEnumerable<T> items, Func<T, Money> price) =>
        items.Aggregate(default(Money), (sum, item) => sum + price(item));
}
