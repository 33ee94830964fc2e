namespace Hone.Worker;

/// <summary>The misuses of tasks that no analyzer of the SDK reports.</summary>
internal sealed class AsyncChecks : DiagnosticAnalyzer
{
    private static readonly DiagnosticDescriptor AsyncVoid = Rule("HONE001", "{0} is async void: nothing can await it, and an exception in it ends the process");
    private static readonly DiagnosticDescriptor Blocking = Rule("HONE002", "'{0}' blocks a thread until the task ends, which can deadlock; await the task");
    private static readonly DiagnosticDescriptor Outliving = Rule("HONE003", "The task is returned without await, so '{0}' is disposed while it may still run");

    public override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics => [AsyncVoid, Blocking, Outliving];

    public static DiagnosticDescriptor Rule(string id, string message) => new(id, id, message, "Reliability", DiagnosticSeverity.Warning, true);

    public static bool IsTask(ITypeSymbol? type) => type is { Name: "Task" or "ValueTask" } && type.ContainingNamespace.ToString() == "System.Threading.Tasks";

    public override void Initialize(AnalysisContext context)
    {
        context.EnableConcurrentExecution();
        context.ConfigureGeneratedCodeAnalysis(GeneratedCodeAnalysisFlags.None);
        context.RegisterSymbolAction(method => CheckAsyncVoid((IMethodSymbol)method.Symbol, method.ReportDiagnostic), SymbolKind.Method);
        context.RegisterOperationAction(Check, OperationKind.LocalFunction, OperationKind.AnonymousFunction, OperationKind.PropertyReference, OperationKind.Invocation, OperationKind.Return);
    }

    private static void CheckAsyncVoid(IMethodSymbol method, Action<Diagnostic> report)
    {
        var isHandler = method.Parameters is [_, var arguments] && arguments.Type.Name.EndsWith("EventArgs", StringComparison.Ordinal);
        if (method is { IsAsync: true, ReturnsVoid: true, IsOverride: false } && !isHandler)
        {
            report(Diagnostic.Create(AsyncVoid, method.Locations[0], method.Name == "" ? "The lambda" : $"'{method.Name}'"));
        }
    }

    private static void Check(OperationAnalysisContext context)
    {
        void Report(DiagnosticDescriptor rule, IOperation at, string name) => context.ReportDiagnostic(Diagnostic.Create(rule, at.Syntax.GetLocation(), name));
        void Blocks(string member, IOperation? task)
        {
            if (!IsKnownToHaveEnded(task))
            {
                Report(Blocking, context.Operation, member);
            }
        }
        switch (context.Operation)
        {
            case ILocalFunctionOperation function:
                CheckAsyncVoid(function.Symbol, context.ReportDiagnostic);
                break;
            case IAnonymousFunctionOperation { Parent.Parent: not IEventAssignmentOperation } lambda:
                CheckAsyncVoid(lambda.Symbol, context.ReportDiagnostic);
                break;
            case IPropertyReferenceOperation { Property.Name: "Result", Parent: not INameOfOperation } result when IsTask(result.Property.ContainingType):
                Blocks("Result", result.Instance);
                break;
            case IInvocationOperation { TargetMethod.Name: "Wait" or "WaitAll" or "WaitAny" } wait when IsTask(wait.TargetMethod.ContainingType):
                Blocks(wait.TargetMethod.Name, wait.Instance);
                break;
            case IInvocationOperation { TargetMethod.Name: "GetResult", Instance: IInvocationOperation { TargetMethod.Name: "GetAwaiter" } awaiter }:
                Blocks("GetResult", awaiter.Instance is IInvocationOperation { TargetMethod.Name: "ConfigureAwait" } configured ? configured.Instance : awaiter.Instance);
                break;
            case IReturnOperation { ReturnedValue: { } value } when IsTask(value.Type) && !IsFinished(value)
                && value.DescendantsAndSelf().OfType<ILocalReferenceOperation>().FirstOrDefault(use => use.Local.IsUsing && !value.Syntax.Span.Contains(use.Local.Locations[0].SourceSpan)
                    && SymbolEqualityComparer.Default.Equals(use.Local.ContainingSymbol, value.SemanticModel!.GetEnclosingSymbol(value.Syntax.SpanStart))) is { } resource:
                Report(Outliving, value, resource.Local.Name);
                break;
        }
    }

    private static bool IsFinished(IOperation task) => task switch
    {
        IConversionOperation conversion => IsFinished(conversion.Operand),
        IObjectCreationOperation creation => !creation.Arguments.Any(argument => IsTask(argument.Value.Type)),
        _ => task is IInvocationOperation call && IsTask(call.TargetMethod.ContainingType) && call.TargetMethod.Name.StartsWith("From", StringComparison.Ordinal),
    };

    /// <summary>Whether the task is a variable that was awaited, waited for or asked for its state earlier, or is given to a continuation.</summary>
    private static bool IsKnownToHaveEnded(IOperation? task)
    {
        static ISymbol? Variable(IOperation? operation) =>
            (operation as ILocalReferenceOperation)?.Local ?? (operation as IParameterReferenceOperation)?.Parameter ?? (ISymbol?)(operation as IFieldReferenceOperation)?.Field;
        static IEnumerable<IOperation> Ancestors(IOperation operation) => operation.Parent is { } parent ? Ancestors(parent).Prepend(parent) : [];
        return Variable(task) is { } variable && (
            variable.ContainingSymbol is IMethodSymbol { MethodKind: MethodKind.AnonymousFunction } && variable is IParameterSymbol
                && Ancestors(task!).Any(outer => outer is IInvocationOperation { TargetMethod.Name: "ContinueWith" })
            || Ancestors(task!).Last().Descendants().Any(use => use.Syntax.SpanStart < task!.Syntax.SpanStart && SymbolEqualityComparer.Default.Equals(Variable(use), variable)
                && Ancestors(use).Any(outer => !outer.Syntax.Span.Contains(task.Syntax.Span) && outer is IAwaitOperation
                    or IInvocationOperation { TargetMethod.Name: "Wait" or "WaitAll" } or IPropertyReferenceOperation { Property.Name: "IsCompleted" or "IsCompletedSuccessfully" or "Status" })));
    }
}
