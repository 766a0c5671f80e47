//! Where things lie in a stack frame. From the top: the return address and saved registers, the stack protector's
//! canary, locals, spill slots, what is allocated at run time, and the arguments of calls.

const ALIGN: u64 = 16;
const MAX_FRAME: u64 = 1 << 30;

/// What a frame must hold. Sizes are in bytes.
pub(crate) struct FrameNeeds {
    /// The return address and the saved registers.
    pub(crate) saved: u64,
    pub(crate) has_canary: bool,
    pub(crate) locals: u64,
    pub(crate) spill_count: u32,
    pub(crate) outgoing: u64,
    /// The function calls or allocates, so even a frame with nothing in it must be aligned.
    pub(crate) is_built_on: bool,
}

/// Offsets from the frame's bottom, where the arguments of calls are.
pub(crate) struct FrameLayout {
    pub(crate) spills: i32,
    pub(crate) locals: i32,
    pub(crate) canary: i32,
    pub(crate) size: i32,
}

impl FrameLayout {
    pub(crate) fn new(needs: &FrameNeeds) -> Result<Self, String> {
        let spills = needs.outgoing.next_multiple_of(ALIGN);
        let locals = spills + (8 * u64::from(needs.spill_count)).next_multiple_of(ALIGN);
        let canary = locals + needs.locals.next_multiple_of(8);
        let mut size = needs.saved + if needs.has_canary { canary + 8 } else { locals + needs.locals };
        if size > needs.saved || needs.is_built_on {
            size = size.next_multiple_of(ALIGN);
        }
        irloom::ensure!(size <= MAX_FRAME, "its stack frame is larger than 1 GiB");
        Ok(Self { spills: spills as i32, locals: locals as i32, canary: canary as i32, size: size as i32 })
    }
}
