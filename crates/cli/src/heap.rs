//! Asking for the heap in huge pages.
//!
//! A large module is tens of megabytes of fresh memory, and faulting that in 4 KiB at a time takes a quarter of a run.
//! Many systems give huge pages only on request, and glibc makes that request only if the environment tells it to.

#![allow(unsafe_code, reason = "no safe interface reaches the heap's pages")]

/// The address space that is set aside. Only what is touched becomes memory, and beyond it the heap grows as usual.
/// More would lose time in a virtual machine that has to fetch idle huge pages back from its host.
const RESERVED: usize = 32 << 20;
/// The start keeps its small pages, so that a small input does not pay for clearing a huge one.
const SMALL_PAGES: usize = 1 << 20;
/// A multiple of every size of small page.
const PAGE: usize = 64 << 10;
/// glibc's own limit on the blocks that are mapped one by one.
const MOST_MAPPINGS: i32 = 65536;

/// Grows the heap once, marks the new part, and gives it back to `malloc`. If any step fails, only speed is lost.
pub(crate) fn use_huge_pages() {
    // SAFETY: The block is this function's own until it is freed, the advice lies within it and changes no contents,
    // and no other thread has started that could use `malloc` while its settings change.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * RESERVED as i32);
        libc::mallopt(libc::M_MMAP_MAX, 0);
        let block = libc::malloc(RESERVED);
        libc::mallopt(libc::M_MMAP_MAX, MOST_MAPPINGS);
        // Setting any of these stops glibc from raising this one by itself, so it is put where that would end.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        if !block.is_null() {
            let start = block.map_addr(|address| (address + SMALL_PAGES).next_multiple_of(PAGE));
            libc::madvise(start, RESERVED - SMALL_PAGES - PAGE, libc::MADV_HUGEPAGE);
            libc::free(block);
        }
    }
}
