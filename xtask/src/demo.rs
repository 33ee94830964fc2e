use anyhow::Result;
use hone_testkit::{Fixture, Hone, sdk};

pub fn run() -> Result<()> {
    crate::build_hone("dev")?;
    let (hone, shop) = (Hone::default(), Fixture::copy_of(crate::repository().join("samples/shop")));
    println!("\nIn a copy of samples/shop, three types have a Total. Only that of Order is to change.");
    for (program, mut command, arguments) in [
        ("hone", hone.command(), &["refs", "Order.Total"][..]),
        ("hone", hone.command(), &["rename", "Order.Total", "Subtotal", "--commit"]),
        ("dotnet", sdk().command(), &["build", "--verbosity", "quiet"]),
    ] {
        println!("\n$ {program} {}", arguments.join(" "));
        crate::run(command.args(arguments).current_dir(shop.root()))?;
    }
    Ok(())
}
