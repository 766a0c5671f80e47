//! An address for each of the program's functions. It is real code, so the C library can call it however it got it.

use crate::calico::host::Pages;

const SIZE: usize = 32;

/// The code at an entry point calls `dispatcher` with its own register arguments, and two more on the stack: its
/// number, and the address of the arguments that its caller put there.
fn code(number: u32, dispatcher: usize) -> Vec<u8> {
    let parts: [&[u8]; 6] = [
        &[0x48, 0x8d, 0x44, 0x24, 0x08], // lea rax, [rsp + 8]
        &[0x50, 0x50, 0x68],             // push rax, twice for the alignment; push number
        &number.to_le_bytes(),
        &[0x48, 0xb8], // mov rax, dispatcher
        &(dispatcher as u64).to_le_bytes(),
        &[0xff, 0xd0, 0x48, 0x83, 0xc4, 0x18, 0xc3], // call rax; add rsp, 24; ret
    ];
    parts.concat()
}

/// Makes an entry point for each alignment, and gives their memory and addresses.
pub(super) fn build(alignments: &[usize], dispatcher: usize) -> Result<(Pages, Vec<u64>), String> {
    let length = SIZE + alignments.iter().map(|&align| SIZE + align).sum::<usize>();
    let mut addresses = Vec::with_capacity(alignments.len());
    let pages = Pages::new(length, |start, memory| {
        let mut address = start;
        for (number, &align) in (0..).zip(alignments) {
            address = address.next_multiple_of(align);
            let code = code(number, dispatcher);
            memory[address - start..][..code.len()].copy_from_slice(&code);
            addresses.push(address as u64);
            address += SIZE;
        }
        [0..length, 0..0]
    })?;
    Ok((pages, addresses))
}
