use std::{env, error::Error, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    let library = pkg_config::Config::new()
        .atleast_version(env!("CARGO_PKG_VERSION"))
        .probe("mgpu")
        .map_err(|error| format!("install libmgpu, and set PKG_CONFIG_PATH to find it: {error}"))?;

    let headers = PathBuf::from(pkg_config::get_variable("mgpu", "includedir")?).join("mgpu");
    println!("cargo:rerun-if-changed={}", headers.display());

    bindgen::Builder::default()
        .header_contents("all.h", "#include <mgpu/mgpu.h>\n#include <mgpu/multi_gpu.h>")
        .clang_args(library.include_paths.iter().map(|path| format!("-I{}", path.display())))
        .allowlist_function("(mgpu|multi_gpu)_.*")
        .allowlist_type("mgpu_.*")
        .allowlist_var("MGPU_.*")
        .derive_default(true)
        .generate_comments(false)
        .layout_tests(false)
        .size_t_is_usize(true)
        .generate()?
        .write_to_file(PathBuf::from(env::var("OUT_DIR")?).join("mgpu.rs"))?;
    Ok(())
}
