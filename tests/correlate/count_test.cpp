#include "correlate/uncertainty.h"
#include "tests/correlate/hand_made.h"
#include "tests/support/support.h"

namespace corr::test {
namespace {

const CountRequest by_nearest{.join = {.rule = JoinRule::nearest}};
const CountRequest by_any_thread{.join = {.rule = JoinRule::any_thread}};
constexpr auto context_switch = Discontinuity::Kind::context_switch;
constexpr auto gap = Discontinuity::Kind::gap;

}  // namespace

TEST_CASE("a sample's own PC wins, unless it is to be ignored") {
  HandMade source;
  source.tick({100}, 1).pmi({101}, 2).pmi({102});
  const EventCounts event = source.count();
  CHECK(samples_by_pc(event) == ByPc{{1, 1}, {2, 1}});
  CHECK(event.totals.direct == 1);
  CHECK(event.totals.joined == 1);
  CHECK(event.join->partner == "timer");
  CHECK(samples_by_pc(source.count({.join = {.ignore_pc = true}})) == ByPc{{1, 2}});
}

TEST_CASE("direct counts have no join summary") {
  CHECK(!HandMade().tick({100}, 1).pmi({101}, 2).count().join);
}

TEST_CASE("nearest takes the earlier on a tie, and nothing past the window") {
  HandMade source;
  source.tick({100}, 1).tick({200}, 2).pmi({150}).pmi({151}).pmi({1'000'200}).pmi({1'000'201});
  const EventCounts event = source.count(by_nearest);
  CHECK(samples_by_pc(event) == ByPc{{1, 1}, {2, 2}});
  CHECK(event.totals.unattributed == 1);
  CHECK(source.recording().diagnostics.count("no_join_partner") == 1);
}

TEST_CASE("only any-thread takes a bystander's PC, and only a selected one's") {
  HandMade source;
  source.tick({100, 0}, 1).tick({490, 1}, 2).tick({500, 2}, 3).pmi({500, 0});
  CHECK(samples_by_pc(source.count(by_nearest)) == ByPc{{1, 1}});
  CHECK(samples_by_pc(source.count(by_any_thread)) == ByPc{{3, 1}});
  source.recording().target_pid = 10;
  CHECK(samples_by_pc(source.count(by_any_thread)) == ByPc{{2, 1}});
}

TEST_CASE("no pair crosses a switch, a migration or a gap") {
  HandMade source;
  source.tick({100, 0, 0}, 1).tick({900, 0, 1}, 2);
  ByPc expected{{2, 1}};
  SUBCASE("switch") {
    source.barrier(context_switch, {150, 0}).pmi({200});
  }
  SUBCASE("migration") {
    source.pmi({200, 0, 1});
  }
  SUBCASE("lost records") {
    source.barrier(gap, {150, -1, 0}).pmi({200});
  }
  SUBCASE("another thread's switch") {
    source.barrier(context_switch, {150, 1}).pmi({200});
    expected = {{1, 1}};
  }
  SUBCASE("a switch on each side") {
    source.barrier(context_switch, {150, 0}).barrier(context_switch, {250, 0}).pmi({200});
    expected = {};
  }
  CHECK(samples_by_pc(source.count(by_nearest)) == expected);
  CHECK(samples_by_pc(source.count()) == expected);
}

TEST_CASE("with no time samples, PMIs are unattributed and the user is told what to record") {
  HandMade source;
  CHECK(source.pmi({1}).pmi({no_time}).count().totals.unattributed == 2);
  CHECK(source.recording().diagnostics.count("no_time_samples") == 2);
}

TEST_CASE("of several time tables, the one that covers the PMIs is used alone") {
  HandMade source;
  const EventId other = source.recording().add_event({.name = "other", .kind = EventKind::timer});
  for (Nanoseconds time = 0; time < 1000; time += 100) {
    source.tick({time, 1}, 1).tick({time + 1, 1}, 1).sample(other, {time, 0}, 2, 1).pmi({time + 10, 0});
  }
  const EventCounts event = source.tick({10, 0}, 1).count();
  CHECK(event.join->partner == "other");
  CHECK(samples_by_pc(event) == ByPc{{2, 10}});
}

TEST_CASE("filters count what they drop, and a partner may lie outside the time range") {
  HandMade source;
  source.tick({90}, 1).tick({900}, 2).pmi({50}).pmi({110}).pmi({800}).pmi({120, 3}, 1);
  const EventCounts event = source.count({.filter = {.tids = {20}, .images = {"odd"}, .from = 100}});
  CHECK(samples_by_pc(event) == ByPc{{1, 1}});
  for (const char* code : {"filtered_by_time", "filtered_by_thread", "filtered_by_image"}) {
    CHECK(source.recording().diagnostics.count(code) == 1);
  }
}

TEST_CASE("a joined sample keeps its own thread, core and time") {
  HandMade source;
  source.tick({100, 1, 0}, 1).pmi({260, 0, 3});
  const EventCounts event = source.count({.dimensions = {.threads = true, .cores = true, .time_slot = 50},
                                          .join = {.rule = JoinRule::any_thread}});
  CHECK(event.counts.at(0).key == CountKey{LocationId{1}, StackId::none, ThreadId{0}, CoreId{3}, 250});
}

TEST_CASE("--join trace needs a trace") {
  CHECK(contains(error_of([] { HandMade().count({.join = {.rule = JoinRule::trace}}); }),
                 "no instruction trace"));
}

TEST_CASE("a direct count has Wilson's interval, and none when every event was sampled") {
  const auto interval_at_period = [](std::uint64_t period) {
    HandMade source;
    for (Nanoseconds time = 0; time < 100; ++time) source.pmi({time}, time < 20 ? 1 : 2, period);
    const EventCounts event = source.count();
    return weight_interval(event.counts.at(0).tally, event);
  };
  CHECK(interval_at_period(1'000'000).low == doctest::Approx(13.34e6).epsilon(0.001));
  CHECK(interval_at_period(1'000'000).high == doctest::Approx(28.88e6).epsilon(0.001));
  CHECK(interval_at_period(1).low == 20);
  CHECK(interval_at_period(1).high == 20);
}

TEST_CASE("a joined row's interval rests on distinct time samples, not on PMIs") {
  const auto width_with_ticks_every = [](Nanoseconds step) {
    HandMade source;
    for (Nanoseconds time = 0; time < 100'000; time += 10) {
      if (time % step == step / 2) source.tick({time}, time < 50'000 ? 1 : 2);
      source.pmi({time});
    }
    const EventCounts event = source.count(by_nearest);
    const Interval interval = weight_interval(event.counts.at(0).tally, event);
    return interval.high - interval.low;
  };
  CHECK(width_with_ticks_every(2000) > 5 * width_with_ticks_every(20));
}

TEST_CASE("an image filter does not narrow a row's interval") {
  HandMade source;
  for (Nanoseconds time = 0; time < 1000; ++time) source.pmi({time}, time < 5 ? 1 : 2);
  const EventCounts whole = source.count();
  const EventCounts odd = source.count({.filter = {.images = {"odd"}}});
  REQUIRE(odd.totals.samples == 5);
  const Interval expected = weight_interval(whole.counts.at(0).tally, whole);
  CHECK(weight_interval(odd.counts.at(0).tally, odd).low == expected.low);
  CHECK(weight_interval(odd.counts.at(0).tally, odd).high == expected.high);
}

TEST_CASE("each event's own hidden PCs decide whether it is joined to the kernel") {
  HandMade source;
  source.recording().images[ImageId{1}].kind = ImageKind::kernel;
  const EventId switches = source.recording().add_event({.name = "switches"});
  source.tick({100}, 4).tick({200}, 1).pmi({190}, 2).sample(switches, {195}, 3, 1);
  const std::vector<EventCounts> events = count_events(source,
                                                       {{.requested = "misses", .events = {HandMade::misses}},
                                                        {.requested = "switches", .events = {switches}}},
                                                       {.join = {.ignore_pc = true}});
  CHECK(samples_by_pc(events.at(0)) == ByPc{{4, 1}});
  CHECK(samples_by_pc(events.at(1)) == ByPc{{1, 1}});
}

}  // namespace corr::test
