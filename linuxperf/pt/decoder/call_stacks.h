// Each thread's call stack, rebuilt from its calls and returns. Callers from before the trace began, or from
// before a gap, are unknown and left out.
#pragma once

#include <map>
#include <memory>

#include "linuxperf/pt/decoder/listener.h"
#include "linuxperf/pt/decoder/locations.h"

namespace corr::linuxperf::pt {

// Frames never change, so holding the innermost keeps the whole stack as it was.
struct Frame {
  Location call;
  std::uint64_t continuation = 0;
  std::shared_ptr<const Frame> caller;
  std::uint32_t depth = 1;
  mutable StackId id = StackId::none;
};
using Stack = std::shared_ptr<const Frame>;

StackId intern_stack(const Stack& stack, TracedLocations& locations);

class ThreadStack {
 public:
  static constexpr std::uint32_t max_depth = 1024;

  void follow(Context& context, const Transfer& transfer);
  void forget() { *this = {}; }
  const Stack& stack() const { return stack_; }

 private:
  void push(const Location& call, std::uint64_t continuation);
  void return_to(std::optional<std::uint64_t> address);
  void leave_kernel(Context& context, std::uint64_t address);
  void resume(Context& context, std::uint64_t address);
  void follow_long_jump(std::uint64_t address);

  Stack stack_;
  std::uint64_t too_deep_ = 0;                 // Calls past max_depth that have yet to return.
  std::optional<std::uint64_t> paused_at_;     // Where user code should go on once the kernel is done.
  std::optional<std::uint64_t> signalled_at_;  // Where it was when a signal handler ran instead.
  tsl::robin_map<std::uint64_t, Stack, MixingHash> returned_to_;
};

class CallStacks {
 public:
  ThreadStack& of(ThreadId thread) {
    if (current_ == nullptr || thread != current_thread_) current_ = &threads_[current_thread_ = thread];
    return *current_;
  }

 private:
  std::map<ThreadId, ThreadStack> threads_;
  ThreadId current_thread_ = ThreadId::none;
  ThreadStack* current_ = nullptr;
};

}  // namespace corr::linuxperf::pt
