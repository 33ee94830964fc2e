namespace Hone.Worker;

/// <summary>Finds locals that are given a new disposable object, and neither dispose it nor hand it on along every path.</summary>
internal sealed class DisposalCheck : DiagnosticAnalyzer
{
    private static readonly DiagnosticDescriptor Undisposed = AsyncChecks.Rule("HONE004", "'{0}' is not disposed on every path; declare it with using");
    private static readonly string[] KeepingVerbs = ["Add", "TryAdd", "Insert", "Push", "Enqueue", "Register", "Set", "TrySet", "Dispose", "Exchange", "CompareExchange"];

    public override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics => [Undisposed];

    public override void Initialize(AnalysisContext context)
    {
        context.EnableConcurrentExecution();
        context.ConfigureGeneratedCodeAnalysis(GeneratedCodeAnalysisFlags.None);
        context.RegisterOperationAction(Check, OperationKind.VariableDeclarator);
    }

    private static void Check(OperationAnalysisContext context)
    {
        if (context.Operation is not IVariableDeclaratorOperation { Symbol: { IsUsing: false } local, Parent.Parent: { Parent: IBlockOperation block } declaration } declarator
            || AsyncChecks.IsTask(local.Type) || !local.Type.AllInterfaces.Prepend(local.Type).Any(type => type.Name is "IDisposable" or "IAsyncDisposable"))
        {
            return;
        }
        bool IsLocal(IOperation operation) => operation is ILocalReferenceOperation use && SymbolEqualityComparer.Default.Equals(use.Local, local);
        bool Mentions(IOperation operation) => operation.DescendantsAndSelf().Any(IsLocal);
        bool Acquires(IOperation statement) => statement.DescendantsAndSelf().Any(inner => inner is ISimpleAssignmentOperation assignment && IsLocal(assignment.Target) && IsNew(assignment.Value));
        bool Releases(IOperation operation) => operation.DescendantsAndSelf().Any(use => IsLocal(use) && IsReleasedBy(use));

        // True if every path through the statement releases the local, false if one returns without, and else null.
        bool? Outcome(IOperation? statement) => statement switch
        {
            null => null,
            IBlockOperation inner => Sequence(inner.Operations),
            ITryOperation attempt => Outcome(attempt.Finally) is true ? true : Outcome(attempt.Body),
            IConditionalOperation choice => Releases(choice.Condition) ? true : (Outcome(choice.WhenTrue), Outcome(choice.WhenFalse)) switch
            {
                (true, true) => true,
                (true, null) when IsNullTest(choice.Condition) && Mentions(choice.Condition) => true,
                (false, _) or (_, false) when !(IsNullTest(choice.Condition) && Mentions(choice.Condition)) => false,
                _ => null,
            },
            _ => Releases(statement) ? true : statement.Kind == OperationKind.Return ? false : null,
        };
        bool? Sequence(IEnumerable<IOperation> statements) => statements.Select(Outcome).FirstOrDefault(outcome => outcome is not null);

        var rest = block.Operations.SkipWhile(statement => statement != declaration).Skip(1);
        var owned = IsNew(declarator.Initializer?.Value) ? rest : rest.Any(Acquires) ? rest.SkipWhile(statement => !Acquires(statement)) : null;
        if (owned is not null && Sequence(owned) is not true)
        {
            context.ReportDiagnostic(Diagnostic.Create(Undisposed, local.Locations[0], local.Name));
        }
    }

    private static bool IsNullTest(IOperation condition) => condition.Descendants().Any(part => part.ConstantValue is { HasValue: true, Value: null });

    /// <summary>A method that returns one of its type arguments, as a collection or a container does, gives out what another owns.</summary>
    private static bool IsNew(IOperation? value) => value switch
    {
        IConversionOperation conversion => IsNew(conversion.Operand),
        IAwaitOperation awaited => IsNew(awaited.Operation),
        IInvocationOperation { TargetMethod.Name: "ConfigureAwait" } configured => IsNew(configured.Instance),
        IInvocationOperation { TargetMethod.OriginalDefinition.ReturnType: var type } =>
            (AsyncChecks.IsTask(type) && type is INamedTypeSymbol { TypeArguments: [var result] } ? result : type) is not ITypeParameterSymbol,
        _ => value is IObjectCreationOperation,
    };

    private static bool IsReleasedBy(IOperation use) => use.Parent switch
    {
        IConversionOperation or ITupleOperation or ICoalesceOperation or IConditionalOperation { Type: not null } or ISwitchExpressionArmOperation or ISwitchExpressionOperation => IsReleasedBy(use.Parent),
        IConditionalAccessOperation access => access.WhenNotNull is IInvocationOperation call && Disposes(call),
        IInvocationOperation call => Disposes(call) || call.TargetMethod.Name == "ConfigureAwait",
        IArgumentOperation { Parent: IInvocationOperation call } => call.TargetMethod.Name == "ConfigureAwait" || call.Parent is IReturnOperation && !AsyncChecks.IsTask(call.Type) && call.Type?.IsReferenceType == true
            || call.TargetMethod.Name == "FromResult" || KeepingVerbs.Any(verb => call.TargetMethod.Name.StartsWith(verb, StringComparison.Ordinal)),
        IAssignmentOperation assignment => assignment.Value == use,
        IArgumentOperation or IReturnOperation or IUsingOperation or IVariableInitializerOperation or IArrayInitializerOperation or ICollectionExpressionOperation => true,
        _ => false,
    };

    private static bool Disposes(IInvocationOperation call) => call.TargetMethod.Name is "Dispose" or "DisposeAsync" or "Close";
}
