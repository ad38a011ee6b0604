//! The Rust SDK for wasible plugins. Build a `cdylib` for `wasm32-unknown-unknown`,
//! and list its entry points with [`plugin!`].

mod abi;
mod base64;
mod decode;
mod encode;
mod entry;
mod error;
pub mod host;
mod op;
mod outcome;
mod stream;
mod value;

#[doc(hidden)]
pub use abi::serve;
#[doc(hidden)]
pub use entry::Entry;
pub use entry::{Call, Task};
pub use error::{Error, Result, code};
pub use op::{Http, Op, Tls};
pub use outcome::{FileInfo, Header, HttpResponse, Identity, Outcome};
pub use stream::Stream;
pub use value::{Dict, Value};

/// Lists the entry points, under their names in the manifest.
///
/// ```ignore
/// wasible::plugin! {
///     module "motd" => motd,    // fn(&mut Task) -> Result<()>
///     filter "slug" => slug,    // fn(&Call) -> Result<Value>
///     test "even" => even,      // fn(&Call) -> Result<bool>
///     lookup "users" => users,  // fn(&Call) -> Result<Vec<Value>>
/// }
/// ```
#[macro_export]
macro_rules! plugin {
    ($($kind:ident $name:literal => $run:expr),+ $(,)?) => {
        #[unsafe(no_mangle)]
        pub extern "C" fn wasible_call(request_size: u32) -> u64 {
            $crate::serve(request_size, &[$((stringify!($kind), $name, $crate::plugin!(@$kind $run))),+])
        }
    };
    (@module $run:expr) => { $crate::Entry::Module($run) };
    (@filter $run:expr) => { $crate::Entry::Filter($run) };
    (@test $run:expr) => { $crate::Entry::Test($run) };
    (@lookup $run:expr) => { $crate::Entry::Lookup($run) };
}
