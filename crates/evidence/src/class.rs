//! The kinds of fault. Their names are part of every identity, so they never change.

use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    MemorySafety,
    FileAccess,
    CrashOnly,
    ResourceExhaustion,
}

impl Category {
    pub fn label(self) -> &'static str {
        match self {
            Self::MemorySafety => "memory safety",
            Self::FileAccess => "file access",
            Self::CrashOnly => "crash only",
            Self::ResourceExhaustion => "resource exhaustion",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Read,
    Write,
}

impl Access {
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
        }
    }
}

macro_rules! classes {
    ($($variant:ident $name:literal $category:ident $cwe:expr, $meaning:literal;)*) => {
        /// Sorts in report order: memory faults first, deliberate assertions last.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Class {
            $(#[doc = $meaning] #[serde(rename = $name)] $variant,)*
        }

        impl Class {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn category(self) -> Category {
                match self { $(Self::$variant => Category::$category,)* }
            }

            /// Whether it is the harness's limit that ends the run, which then takes seconds.
            pub fn is_at_a_limit(self) -> bool {
                matches!(self, Self::Timeout | Self::OutOfMemory)
            }

            /// The weakness that usually lies behind this class. Nothing checks it against source.
            pub fn cwe_hint(self) -> Option<u32> {
                match self { $(Self::$variant => $cwe,)* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }
        }
    };
}

classes! {
    HeapBufferOverflow "heap-buffer-overflow" MemorySafety Some(119), "An access outside a heap block.";
    HeapUseAfterFree "heap-use-after-free" MemorySafety Some(416), "An access to a heap block that was freed.";
    DoubleFree "double-free" MemorySafety Some(415), "A heap block was freed twice.";
    InvalidFree "invalid-free" MemorySafety Some(763), "A pointer was released that the matching allocator did not return.";
    StackBufferOverflow "stack-buffer-overflow" MemorySafety Some(119), "An access outside a local variable.";
    StackUseAfterScope "stack-use-after-scope" MemorySafety Some(825), "An access to a local variable whose life had ended.";
    GlobalBufferOverflow "global-buffer-overflow" MemorySafety Some(119), "An access outside a global variable.";
    ContainerOverflow "container-overflow" MemorySafety Some(119), "An access between a container's size and its capacity.";
    IndexOutOfBounds "index-out-of-bounds" MemorySafety Some(129), "An index outside an array's declared bounds.";
    NegativeSize "negative-size" MemorySafety Some(1284), "A memory function was given a negative size.";
    OverlappingCopy "overlapping-copy" MemorySafety Some(475), "A copy whose source and destination overlap.";
    InvalidAccess "invalid-access" MemorySafety Some(119), "Another misuse of memory that a sanitizer reported.";
    Segv "segv" MemorySafety Some(119), "An access to memory that is not mapped for it.";
    BusError "bus-error" MemorySafety Some(119), "An access that the system could not serve, such as one past the end of a mapped file.";
    UninitializedValue "uninitialized-value" MemorySafety Some(457), "A value was used before anything was written to it.";
    DataRace "data-race" MemorySafety Some(362), "Two threads accessed the same memory without ordering.";
    ResidualData "residual-data" MemorySafety Some(226), "A server's new buffer held what was written to an earlier one.";
    MisuseAccepted "misuse-accepted" MemorySafety Some(672), "A server answered a request that it was expected to refuse.";
    WrongData "wrong-data" MemorySafety None, "A server gave back other bytes than were expected.";
    PathEscape "path-escape" FileAccess Some(22), "The loader tried to open a file outside the model's folder, by a path that the model gave.";
    NullDereference "null-dereference" CrashOnly Some(476), "An access through a null pointer or close to it.";
    IntegerOverflow "integer-overflow" CrashOnly Some(190), "An integer result did not fit its type.";
    DivisionByZero "division-by-zero" CrashOnly Some(369), "A division by zero.";
    ArithmeticException "arithmetic-exception" CrashOnly Some(369), "The processor refused a division: by zero, or with a result that overflows.";
    InvalidShift "invalid-shift" CrashOnly Some(1335), "A shift by too many bits, or of a value that does not allow it.";
    PointerOverflow "pointer-overflow" CrashOnly Some(823), "Pointer arithmetic wrapped around or started from null.";
    MisalignedAccess "misaligned-access" CrashOnly Some(758), "An access through a pointer that is not aligned for its type.";
    InvalidValue "invalid-value" CrashOnly Some(758), "A value outside the range of its type was loaded or converted.";
    UndefinedBehavior "undefined-behavior" CrashOnly Some(758), "Other behaviour that the language leaves undefined.";
    ThreadMisuse "thread-misuse" CrashOnly Some(667), "A lock or thread was used against its rules.";
    IllegalInstruction "illegal-instruction" CrashOnly None, "The processor met a trap or an invalid instruction.";
    DeadlySignal "deadly-signal" CrashOnly None, "A signal ended the process, and no report says more.";
    StackOverflow "stack-overflow" ResourceExhaustion Some(674), "The call stack ran out.";
    AllocationTooLarge "allocation-too-large" ResourceExhaustion Some(789), "One allocation asked for more than the limit.";
    OutOfMemory "out-of-memory" ResourceExhaustion Some(770), "The process passed its memory limit.";
    Timeout "timeout" ResourceExhaustion Some(400), "The process passed its time limit.";
    MemoryLeak "memory-leak" ResourceExhaustion Some(401), "A heap block was lost without being freed.";
    UncaughtException "uncaught-exception" CrashOnly Some(248), "A C++ exception that nothing caught.";
    PythonException "python-exception" CrashOnly Some(248), "A Python exception that nothing caught.";
    Panic "panic" CrashOnly Some(248), "A Rust panic.";
    Abort "abort" CrashOnly None, "The target called abort.";
    Assertion "assertion" CrashOnly Some(617), "One of the target's own checks failed and ended the process.";
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
