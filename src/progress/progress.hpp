/// The progress engine: polls the registered sources (progress/source.hpp), and runs the callbacks that are due.
///
/// There is no progress thread, so communication moves while some thread is inside MPI. An exception that leaves a
/// source, such as a lack of memory for a message that has arrived, belongs to no call and ends the job.
#pragma once

namespace cohort {

/// Does what can be done without waiting, and returns whether there was anything. May drop the lock.
bool progress();

/// The part of `progress` that polls the event sources. Keeps the lock.
bool poll_events();

/// For calls that programs repeat in a loop, such as MPI_Test. Yields if others may need the processor.
void progress_or_yield();

/// Makes progress while there is work, for about as long as it takes to scan an array of so many requests. A loop over
/// an array of requests then needs a bounded number of passes to complete them all, however long the array.
void progress_in_proportion(int requests);

} // namespace cohort
