#include "runtime/graph.hpp"

#include "base/best_effort.hpp"

namespace mgpu {

CapturedGraph::CapturedGraph(std::vector<StreamLease> streams)
    : origin_(streams.front()->device()), capturing_(std::move(streams)) {
  for (const StreamLease& stream : capturing_) {
    if (stream->capturing()) stream->refuse_as_captured("end that capture first.");
  }
  capturing_.front()->begin_capture();
  order_or_abandon([](Stream& first, Stream& other) { wait_for(other, first); });
}

CapturedGraph::~CapturedGraph() {
  if (!capturing_.empty()) best_effort([&] { end(); });
}

void CapturedGraph::order_or_abandon(void (*order)(Stream& first, Stream& other)) {
  try {
    for (const StreamLease& stream : capturing_) order(*capturing_.front(), *stream);
  } catch (...) {
    best_effort([&] { capturing_.front()->end_capture(); });
    capturing_.clear();
    throw;
  }
}

void CapturedGraph::end() {
  const std::scoped_lock lock(mutex_);
  if (capturing_.empty()) fail(MGPU_ERROR_INVALID_STATE, "The graph's capture has already ended.");
  order_or_abandon(wait_for);
  const std::vector<StreamLease> streams = std::exchange(capturing_, {});
  graph_ = streams.front()->end_capture();
}

void CapturedGraph::launch(Streams streams) {
  const std::scoped_lock lock(mutex_);
  if (!graph_) {
    fail(MGPU_ERROR_INVALID_STATE,
         "The graph is not ready; it can be launched once mgpu_graph_end has succeeded.");
  }
  Stream& first = *streams.front();
  require(&first.device() == &origin_, "The first stream is of device ", first.device().index(),
          ", but the graph was captured from device ", origin_.index(), "; launch it there.");
  for (const Stream* stream : streams) {
    if (stream->capturing()) stream->refuse_as_captured("repeat the calls, as graphs do not nest.");
  }
  wait_for_all(first, streams);
  graph_->launch(first);
  all_wait_for(streams, first);
}

}  // namespace mgpu
