#include "linuxperf/pt/decoder/call_stacks.h"

namespace corr::linuxperf::pt {

StackId intern_stack(const Stack& stack, TracedLocations& locations) {
  if (!stack) return StackId::none;
  if (stack->id == StackId::none) {
    const StackId caller = intern_stack(stack->caller, locations);
    stack->id = locations.recording().stacks.push(caller, locations.intern(stack->call));
  }
  return stack->id;
}

void ThreadStack::follow(Context& context, const Transfer& transfer) {
  if (transfer.boundary == TraceBoundary::start) return resume(context, *transfer.destination);
  if (transfer.kind == BranchKind::ret) return return_to(transfer.destination);
  if (transfer.boundary == TraceBoundary::end) {
    paused_at_ = transfer.continuation;
    return;
  }
  const std::uint64_t source = *transfer.source;
  const std::uint64_t destination = *transfer.destination;
  switch (*transfer.kind) {
    case BranchKind::call:
    case BranchKind::syscall:
    case BranchKind::interrupt:
      if (destination != transfer.continuation)
        push(context.locate(transfer.continuation - 1), transfer.continuation);
      return;
    case BranchKind::hardware_interrupt: return push(context.locate(source), source);
    case BranchKind::sysret:
    case BranchKind::iret:
      return is_kernel_address(destination) ? return_to(destination) : leave_kernel(context, destination);
    case BranchKind::jump: {
      constexpr std::uint64_t nearby = 4096;  // A switch statement may also jump to just after a call.
      if (std::max(source, destination) - std::min(source, destination) > nearby)
        follow_long_jump(destination);
      return;
    }
    default: return;
  }
}

void ThreadStack::push(const Location& call, std::uint64_t continuation) {
  const std::uint32_t depth = stack_ ? stack_->depth : 0;
  if (depth == max_depth) {
    ++too_deep_;
  } else {
    stack_ = std::make_shared<const Frame>(Frame{call, continuation, std::move(stack_), depth + 1});
  }
}

// An exception leaves frames behind, which the next return skips. One that matches no call, as in a
// retpoline, still ends the innermost.
void ThreadStack::return_to(std::optional<std::uint64_t> address) {
  if (too_deep_ > 0) {
    --too_deep_;
    return;
  }
  const Frame* frame = stack_.get();
  while (frame != nullptr && frame->continuation != address) frame = frame->caller.get();
  if (frame == nullptr) frame = stack_.get();
  if (frame != nullptr) stack_ = Stack(frame->caller);
  if (address) returned_to_[*address] = stack_;
}

// longjmp lands where setjmp once returned, in a frame that is still live.
void ThreadStack::follow_long_jump(std::uint64_t address) {
  const auto earlier = returned_to_.find(address);
  if (earlier == returned_to_.end()) return;
  const Frame* frame = stack_.get();
  while (frame != nullptr && frame != earlier->second.get()) frame = frame->caller.get();
  if (frame != earlier->second.get()) return;
  stack_ = earlier->second;
  too_deep_ = 0;
}

void ThreadStack::leave_kernel(Context& context, std::uint64_t address) {
  while (stack_ && is_kernel_address(stack_->continuation)) stack_ = Stack(stack_->caller);
  if (!stack_) return;
  paused_at_ = stack_->continuation;
  stack_ = Stack(stack_->caller);
  resume(context, address);
}

// The kernel enters a signal handler with no call, but the handler leaves with a return.
void ThreadStack::resume(Context& context, std::uint64_t address) {
  const auto continues = [&](std::optional<std::uint64_t> from) {
    constexpr std::uint64_t syscall_size = 2;  // An interrupted system call is run again.
    return from == address || from == address + syscall_size;
  };
  const std::optional<std::uint64_t> paused_at = std::exchange(paused_at_, std::nullopt);
  if (!paused_at || continues(paused_at)) return;
  if (continues(signalled_at_)) return signalled_at_.reset();
  signalled_at_ = paused_at;
  push(context.locate(*paused_at), *paused_at);
}

}  // namespace corr::linuxperf::pt
