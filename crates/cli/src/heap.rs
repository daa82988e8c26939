//! Asking for the heap in huge pages.
//!
//! A large module is tens of megabytes of fresh memory, and faulting that in 4 KiB at a time takes a quarter of a run.
//! Many systems give huge pages only on request, and glibc makes that request only if the environment tells it to.

#![allow(unsafe_code, reason = "no safe interface reaches the heap's pages")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};

/// The address space that is set aside. Only what is touched becomes memory, and beyond it the heap grows as usual.
/// More would lose time in a virtual machine that has to fetch idle huge pages back from its host.
const RESERVED: usize = 32 << 20;
/// The start keeps its small pages, so that a small input does not pay for clearing a huge one.
const SMALL_PAGES: usize = 1 << 20;
/// A block of this size, such as a table of one huge function, gets huge pages wherever it lies.
const LARGE_BLOCK: usize = 16 << 20;
/// A multiple of every size of small page.
const PAGE: usize = 64 << 10;
/// glibc's own limit on the blocks that are mapped one by one.
const MOST_MAPPINGS: i32 = 65536;

static IS_WANTED: AtomicBool = AtomicBool::new(false);

/// The system's allocator, with advice on large blocks.
struct Advising;

#[global_allocator]
static ALLOCATOR: Advising = Advising;

// SAFETY: Every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Advising {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller's promises are those that `System` needs.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: Likewise.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: Likewise.
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: Likewise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE_BLOCK && !block.is_null() && IS_WANTED.load(Ordering::Relaxed) {
        // SAFETY: This advice changes no contents, so it may cover whole pages. That keeps a mapping in one piece, which
        // it must be to grow without a copy.
        unsafe {
            let before = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE);
        }
    }
    block
}

/// Grows the heap once, marks the new part, and gives it back to `malloc`. If any step fails, only speed is lost.
pub(crate) fn use_huge_pages() {
    IS_WANTED.store(true, Ordering::Relaxed);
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
