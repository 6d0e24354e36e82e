/// The progress engine: polls the registered sources (progress/source.hpp), and runs the callbacks that are due.
///
/// The program's threads do that inside MPI, and the progress thread (progress/thread.hpp) while they are away. An
/// exception that leaves a source, such as a lack of memory for a message that has arrived, belongs to no call and ends
/// the job.
#pragma once

#include "progress/sleep.hpp"

namespace cohort {

/// Does what can be done without waiting, and returns whether there was anything. May drop the lock.
bool progress();

/// The part of `progress` that polls the event sources. Keeps the lock.
bool poll_events();

/// For calls that programs repeat in a loop, such as MPI_Test. Yields if others may need the processor.
/// Returns whether there was progress.
bool progress_or_yield();

/// The same for a call that tests whether `over` holds, and returns that. A long transfer gets a few milliseconds for
/// as long as it keeps moving, since the program may not test again for a while.
bool progress_and_test(Condition over);

/// Makes progress while there is work, for about as long as it takes to scan an array of so many requests. A loop over
/// an array of requests then needs a bounded number of passes to complete them all, however long the array.
void progress_in_proportion(int requests);

} // namespace cohort
