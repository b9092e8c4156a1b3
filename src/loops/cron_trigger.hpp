#pragma once

#include "base/trouble.hpp"
#include "queue/queue.hpp"

namespace davit::loops {

/// Queues a call at each tick of a schedule, until it is asked to stop. The store knows how far the
/// schedule has got and takes each tick once, so the next leader neither repeats nor misses one.
/// Ticks before `since` are not owed, whatever the store says.
Task<> follow_schedule(queue::Queue& queue, Key function, Events events, Timestamp since,
                       routes::Stopping& stopping, Trouble& trouble);

}  // namespace davit::loops
