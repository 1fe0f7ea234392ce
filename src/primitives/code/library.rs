//! LLVM's decoder in a shared library, behind either of two C interfaces: LLVM's own, or that of
//! the Code Object Manager. All the `unsafe` of decoding is here.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::ptr::null_mut;

use super::{Error, Target};

type Pointer = *mut c_void;
type Text = *const c_char;

type LlvmCreate =
    unsafe extern "C" fn(Text, Text, Text, Pointer, c_int, Pointer, Pointer) -> Pointer;
type LlvmDecode = unsafe extern "C" fn(Pointer, *const u8, u64, u64, *mut u8, usize) -> usize;
type ManagerCreate = unsafe extern "C" fn(
    Text,
    extern "C" fn(u64, *mut u8, u64, &mut Exchange) -> u64,
    extern "C" fn(Text, &mut Exchange),
    extern "C" fn(u64, &mut Exchange),
    &mut Pointer,
) -> c_int;
type ManagerDecode = unsafe extern "C" fn(Pointer, u64, &mut Exchange, &mut u64) -> c_int;

/// `llvm::AMDGPU::parseArchAMDGCN`, which gives 0 for an unknown processor. LLVM's C interface has
/// no such question, and ends the process when it is asked to decode for one.
const PARSE_PROCESSOR: &str = "_ZN4llvm6AMDGPU15parseArchAMDGCNENS_9StringRefE";

#[derive(Clone, Copy)]
enum Interface {
    Llvm(LlvmDecode),
    Manager(ManagerDecode),
}

/// The library's state for one target. It lasts as long as the process.
pub struct Context {
    interface: Interface,
    handle: Pointer,
    stack: Vec<u8>,
}

// SAFETY: the state is tied to no thread, and `decode` takes `&mut self`.
unsafe impl Send for Context {}

/// The bytes to decode, and the text that comes back.
struct Exchange<'a> {
    code: &'a [u8],
    text: [u8; 512],
}

extern "C" fn read(from: u64, to: *mut u8, size: u64, exchange: &mut Exchange) -> u64 {
    let rest = exchange.code.get(from as usize..).unwrap_or_default();
    let count = rest.len().min(size as usize);
    // SAFETY: the library has room for `size` bytes at `to`.
    unsafe { to.copy_from_nonoverlapping(rest.as_ptr(), count) };
    count as u64
}

extern "C" fn print(text: Text, exchange: &mut Exchange) {
    // SAFETY: the library passes a C string.
    let text = unsafe { CStr::from_ptr(text) }.to_bytes();
    exchange.text.iter_mut().zip(text).for_each(|(to, from)| *to = *from);
}

extern "C" fn ignore_address(_: u64, _: &mut Exchange) {}

impl Context {
    /// Loads the library at `path`, which runs its code. Only one thread at a time may call this.
    pub fn new(path: &Path, target: &Target) -> Result<Self, Error> {
        let text = |text: &str| CString::new(text).map_err(|_| Error::UnknownProcessor);
        let Target { triple, processor, features, backend, .. } = target;
        // SAFETY: the caller trusts the library. It is never unloaded, and each type is that of the
        // function in llvm-c/Disassembler.h or amd_comgr.h. A `StringRef` is passed as its two parts.
        let (interface, handle) = unsafe {
            let library = ManuallyDrop::new(libloading::Library::new(path)?);
            if let Ok(create) = library.get::<ManagerCreate>("amd_comgr_create_disassembly_info") {
                let decode = *library.get("amd_comgr_disassemble_instruction")?;
                let (name, mut handle) = (text(&format!("{triple}--{processor}"))?, null_mut());
                let status = create(name.as_ptr(), read, print, ignore_address, &mut handle);
                (Interface::Manager(decode), if status == 0 { handle } else { null_mut() })
            } else {
                let create = library.get::<LlvmCreate>("LLVMCreateDisasmCPUFeatures")?;
                let decode = *library.get("LLVMDisasmInstruction")?;
                for part in ["TargetInfo", "TargetMC", "Disassembler"] {
                    let name = format!("LLVMInitialize{backend}{part}");
                    library.get::<unsafe extern "C" fn()>(name.as_str())?();
                }
                let parse = library
                    .get::<unsafe extern "C" fn(*const u8, usize) -> u32>(PARSE_PROCESSOR)?;
                if parse(processor.as_ptr(), processor.len()) == 0 {
                    return Err(Error::UnknownProcessor);
                }
                let texts = [text(triple)?, text(processor)?, text(features)?];
                let ([triple, processor, features], none) =
                    (texts.each_ref().map(|text| text.as_ptr()), null_mut());
                (Interface::Llvm(decode), create(triple, processor, features, none, 0, none, none))
            }
        };
        if handle.is_null() {
            return Err(Error::UnknownProcessor);
        }
        Ok(Self { interface, handle, stack: vec![0; 1 << 18] })
    }

    /// The size and the text of the instruction that `code` starts with, if it starts with one.
    pub fn decode(&mut self, code: &[u8]) -> Option<(usize, String)> {
        let (interface, handle) = (self.interface, self.handle);
        let (mut exchange, mut size) = (Exchange { code, text: [0; 512] }, 0);
        // SAFETY: the handle is this interface's, and each buffer goes with its length.
        survive(&mut self.stack, &mut || unsafe {
            let (mut used, text) = (0, &mut exchange.text);
            size = match interface {
                Interface::Llvm(decode) => {
                    let length = code.len() as u64;
                    decode(handle, code.as_ptr(), length, 0, text.as_mut_ptr(), text.len())
                }
                Interface::Manager(decode) => match decode(handle, 0, &mut exchange, &mut used) {
                    0 => used as usize,
                    _ => 0,
                },
            };
        });
        let text = String::from_utf8_lossy(crate::primitives::bytes::until_nul(&exchange.text));
        (1..=code.len()).contains(&size).then(|| (size, text.trim().to_owned()))
    }
}

/// Runs `work` on `stack`, and gives it up if it crashes. LLVM does crash, when it prints a field
/// that holds a reserved value. Its own `CrashRecoveryContext` recovers in the same way.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn survive(stack: &mut [u8], mut work: &mut dyn FnMut()) {
    use std::cell::Cell;
    use std::sync::OnceLock;

    use nix::libc;
    use nix::sys::signal::Signal::{self, SIGABRT, SIGBUS, SIGILL, SIGSEGV, SIGTRAP};
    use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, sigaction};

    static EARLIER: OnceLock<[(Signal, nix::Result<SigAction>); 5]> = OnceLock::new();
    thread_local! {
        /// This thread's work, and where to go on after it.
        static RUNNING: Cell<Option<(Pointer, *mut libc::ucontext_t)>> = const { Cell::new(None) };
    }

    extern "C" fn start() {
        if let Some((work, _)) = RUNNING.get() {
            // SAFETY: `survive` is waiting, and keeps its `work` alive.
            unsafe { (*work.cast::<&mut dyn FnMut()>())() }
        }
    }

    extern "C" fn on_crash(number: c_int, details: *mut libc::siginfo_t, _: Pointer) {
        // SAFETY: the frames that are left behind own nothing of ours. Any other crash goes to the
        // earlier handler: a fault comes again by itself, and a signal that was sent is sent again.
        unsafe {
            if let Some((_, caller)) = RUNNING.get() {
                libc::setcontext(caller);
            }
            for (signal, earlier) in EARLIER.get().into_iter().flatten() {
                let _ = earlier.map(|earlier| sigaction(*signal, &earlier));
            }
            if (*details).si_code <= 0 {
                libc::raise(number);
            }
        }
    }

    let action =
        SigAction::new(SigHandler::SigAction(on_crash), SaFlags::SA_ONSTACK, SigSet::empty());
    // SAFETY: both contexts stay in place until `swapcontext` returns, which it does once.
    unsafe {
        EARLIER.get_or_init(|| {
            [SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT].map(|it| (it, sigaction(it, &action)))
        });
        let (mut caller, mut callee): (libc::ucontext_t, libc::ucontext_t) = std::mem::zeroed();
        libc::getcontext(&raw mut callee);
        (callee.uc_stack.ss_sp, callee.uc_stack.ss_size) = (stack.as_mut_ptr().cast(), stack.len());
        callee.uc_link = &raw mut caller;
        libc::makecontext(&raw mut callee, start, 0);
        RUNNING.set(Some(((&raw mut work).cast(), &raw mut caller)));
        libc::swapcontext(&raw mut caller, &raw const callee);
        RUNNING.set(None);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn survive(_: &mut [u8], work: &mut dyn FnMut()) {
    work();
}

#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
mod tests {
    #[test]
    fn a_crash_ends_only_the_work() {
        let (mut stack, mut steps) = (vec![0; 1 << 18], Vec::new());
        for crashes in [true, true, false] {
            super::survive(&mut stack, &mut || {
                steps.push("start");
                if crashes {
                    let _ = nix::sys::signal::raise(nix::sys::signal::SIGSEGV);
                }
                steps.push("end");
            });
        }
        assert_eq!(steps, ["start", "start", "start", "end"]);
    }
}
