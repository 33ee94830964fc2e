//! A project of analyzers, a suppressor, a generator and fixes, for fixtures to refer to.

pub const REFERENCE: &str =
    r#"<ProjectReference Include="../Rules/Rules.csproj" OutputItemType="Analyzer" ReferenceOutputAssembly="false" />"#;

pub const FILES: &str = r#"
//- Rules/Rules.csproj
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework><ImplicitUsings>enable</ImplicitUsings>
    <RunAnalyzers>false</RunAnalyzers><Roslyn>$(MSBuildToolsPath)/DotnetTools/dotnet-format</Roslyn>
  </PropertyGroup>
  <ItemGroup>
    <Reference Include="$(Roslyn)/Microsoft.CodeAnalysis.dll" Private="false" />
    <Reference Include="$(Roslyn)/Microsoft.CodeAnalysis.Workspaces.dll" Private="false" />
    <Reference Include="$(Roslyn)/System.Composition.AttributedModel.dll" Private="false" />
  </ItemGroup>
</Project>
//- Rules/Rules.cs
using System.Collections.Concurrent;
using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeActions;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.CodeRefactorings;
using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.Operations;

[DiagnosticAnalyzer(LanguageNames.CSharp)]
public class NoThirteen : DiagnosticAnalyzer
{
    static readonly DiagnosticDescriptor Rule = new("OWN001", "Unlucky", "13 is unlucky", "Luck", DiagnosticSeverity.Warning, true);
    public override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics => [Rule];
    public override void Initialize(AnalysisContext context)
    {
        context.RegisterSyntaxTreeAction(tree => File.WriteAllText(tree.Tree.FilePath + ".seen", ""));
        context.RegisterOperationAction(literal =>
        {
            if (literal.Operation.ConstantValue.Value is 666) throw new InvalidOperationException("on purpose");
            if (literal.Operation.ConstantValue.Value is 13) literal.ReportDiagnostic(Diagnostic.Create(Rule, literal.Operation.Syntax.GetLocation()));
        }, OperationKind.Literal);
    }
}

// Reports at the end of a compilation, without the tag that says so.
[DiagnosticAnalyzer(LanguageNames.CSharp)]
public class OneSeven : DiagnosticAnalyzer
{
    static readonly DiagnosticDescriptor Rule = new("OWN002", "Repeated", "777 is used more than once", "Luck", DiagnosticSeverity.Warning, true);
    public override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics => [Rule];
    public override void Initialize(AnalysisContext context) => context.RegisterCompilationStartAction(start =>
    {
        var places = new ConcurrentBag<Location>();
        start.RegisterOperationAction(literal => { if (literal.Operation.ConstantValue.Value is 777) places.Add(literal.Operation.Syntax.GetLocation()); }, OperationKind.Literal);
        start.RegisterCompilationEndAction(end => { if (places.Count > 1) foreach (var place in places) end.ReportDiagnostic(Diagnostic.Create(Rule, place)); });
    });
}

[DiagnosticAnalyzer(LanguageNames.CSharp)]
public class Injected : DiagnosticSuppressor
{
    static readonly SuppressionDescriptor Rule = new("OWN003", "CS8618", "It is injected");
    public override ImmutableArray<SuppressionDescriptor> SupportedSuppressions => [Rule];
    public override void ReportSuppressions(SuppressionAnalysisContext context)
    {
        foreach (var found in context.ReportedDiagnostics.Where(found => found.GetMessage().Contains("Injected")))
            context.ReportSuppression(Suppression.Create(Rule, found));
    }
}

[Generator]
public class Grumbler : IIncrementalGenerator
{
    static readonly DiagnosticDescriptor Rule = new("OWN004", "Grumble", "A body grumbles", "Luck", DiagnosticSeverity.Warning, true);
    public void Initialize(IncrementalGeneratorInitializationContext context) => context.RegisterSourceOutput(
        context.SyntaxProvider.CreateSyntaxProvider((node, _) => node.Span.Length == 3 && node.ToString() == "404" && !node.ChildNodes().Any(), (found, _) => found.Node.GetLocation()),
        (output, place) => output.ReportDiagnostic(Diagnostic.Create(Rule, place)));
}

[ExportCodeFixProvider(LanguageNames.CSharp)]
public class UseTwelve : CodeFixProvider
{
    public override ImmutableArray<string> FixableDiagnosticIds => ["OWN001"];
    public override FixAllProvider GetFixAllProvider() => WellKnownFixAllProviders.BatchFixer;
    public override Task RegisterCodeFixesAsync(CodeFixContext context)
    {
        context.RegisterCodeFix(CodeAction.Create("Use 12", async token =>
            context.Document.WithText((await context.Document.GetTextAsync(token)).Replace(context.Span, "12")), "Twelve"), context.Diagnostics);
        return Task.CompletedTask;
    }
}

[ExportCodeRefactoringProvider(LanguageNames.CSharp)]
public class Unruly : CodeRefactoringProvider
{
    public override async Task ComputeRefactoringsAsync(CodeRefactoringContext context)
    {
        var (document, selected) = (context.Document, (await context.Document.GetTextAsync()).ToString(context.Span));
        if (selected == "Throws") throw new InvalidOperationException("on purpose");
        if (selected == "Hangs") Thread.Sleep(Timeout.Infinite);
        if (selected == "Overreaches")
        {
            context.RegisterRefactoring(CodeAction.Create("Rename the assembly", _ => Task.FromResult(document.Project.WithAssemblyName("Other").Solution)));
            context.RegisterRefactoring(CodeAction.Create("Fail late", _ => Task.FromException<Document>(new InvalidOperationException("on purpose"))));
        }
    }
}
"#;

/// A project file that uses the rules.
pub fn project(properties: &str, items: &str) -> String {
    format!(
        "<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup><Nullable>enable</Nullable>\
         <ImplicitUsings>enable</ImplicitUsings>{properties}</PropertyGroup>\
         <ItemGroup>{REFERENCE}{items}</ItemGroup></Project>"
    )
}

pub const NET10: &str = "<TargetFramework>net10.0</TargetFramework>";
pub const TWO_FRAMEWORKS: &str = "<TargetFrameworks>net10.0;net10.0-windows</TargetFrameworks>";
