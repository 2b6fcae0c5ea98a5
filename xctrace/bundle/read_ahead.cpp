#include "xctrace/bundle/read_ahead.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

namespace corr::xctrace {
namespace {

// Enough pieces to keep inflating while the consumer loads the run's interned values.
constexpr std::size_t most_pieces_ahead = 512;

class ReadAhead {
 public:
  ReadAhead(const BundleFiles& files, const std::string& path)
      : thread_([&, this] { produce(files, path); }) {}
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;

  ~ReadAhead() {
    close();
    thread_.join();
  }

  // False at the end. Takes back the piece that it gave last.
  bool next(std::string& piece) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !ready_.empty() || is_closed_; });
    if (ready_.empty() && failure_) std::rethrow_exception(failure_);
    if (ready_.empty()) return false;
    spare_.push_back(std::exchange(piece, std::move(ready_.front())));
    ready_.pop_front();
    changed_.notify_all();
    return true;
  }

 private:
  void produce(const BundleFiles& files, const std::string& path) {
    try {
      files.stream(path, [&](Bytes bytes) { return offer(bytes); });
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
    }
    close();
  }

  bool offer(Bytes bytes) {
    filling_ = as_text(bytes);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return ready_.size() < most_pieces_ahead || is_closed_; });
    ready_.push_back(std::exchange(filling_, {}));
    if (!spare_.empty()) {
      filling_ = std::move(spare_.back());
      spare_.pop_back();
    }
    changed_.notify_all();
    return !is_closed_;
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> ready_;
  std::vector<std::string> spare_;
  std::string filling_;  // The producer's own.
  std::exception_ptr failure_;
  bool is_closed_ = false;
  std::thread thread_;  // Last, as it uses the rest.
};

}  // namespace

void stream_with_read_ahead(const BundleFiles& files, const std::string& path,
                            const BundleFiles::Consumer& consume) {
  std::optional<ReadAhead> ahead;
  try {
    ahead.emplace(files, path);
  } catch (const std::system_error&) {
    files.stream(path, consume);  // At the system's limit on threads.
    return;
  }
  std::string piece;
  while (ahead->next(piece) && consume(as_bytes(piece))) continue;
}

}  // namespace corr::xctrace
