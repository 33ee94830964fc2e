#[test]
fn the_worker_compiles_with_nullable_on_and_no_warning() {
    if let Err(error) = hone_roslyn::compile_strictly(hone_testkit::sdk()) {
        panic!("{}", error.message);
    }
}
