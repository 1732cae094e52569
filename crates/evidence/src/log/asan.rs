//! AddressSanitizer.

use super::{Claim, Dialect, class_by_words, headline};
use crate::Class;

const CLASSES: &[(&str, Class)] = &[
    ("heap-buffer-overflow", Class::HeapBufferOverflow),
    ("heap-use-after-free", Class::HeapUseAfterFree),
    ("stack-buffer-", Class::StackBufferOverflow),
    ("stack-use-after-", Class::StackUseAfterScope),
    ("global-buffer-overflow", Class::GlobalBufferOverflow),
    ("container-overflow", Class::ContainerOverflow),
    ("double-free", Class::DoubleFree),
    ("attempting free on address", Class::InvalidFree),
    ("alloc-dealloc-mismatch", Class::InvalidFree),
    ("new-delete-type-mismatch", Class::InvalidFree),
    ("negative-size-param", Class::NegativeSize),
    ("-param-overlap", Class::OverlappingCopy),
];

/// All sanitizers share an allocator, and its complaints.
pub const ALLOCATOR_CLASSES: &[(&str, Class)] = &[
    ("requested allocation size", Class::AllocationTooLarge),
    ("parameters overflow", Class::AllocationTooLarge),
    ("out of memory", Class::OutOfMemory),
    ("specified RSS limit exceeded", Class::OutOfMemory),
];

pub struct Asan;

impl Dialect for Asan {
    fn read(&self, line: &str, following: &[&str]) -> Option<Claim> {
        let text = headline(line, "ERROR: AddressSanitizer: ")?;
        let class = class_by_words(text, CLASSES)
            .or_else(|| class_by_words(text, ALLOCATOR_CLASSES))
            .unwrap_or(Class::InvalidAccess);
        Some(Claim::report(class, text, following))
    }
}
