/// One message, of which the sender, the receiver or both stay out of MPI once it is started.
#pragma once

#include "p2p/messages.hpp"
#include "progress/absence.hpp"
#include "rma/windows.hpp"

constexpr int kibibyte = 1024;
constexpr int mebibyte = 1024 * kibibyte;

using StartSend = decltype(&MPI_Isend);

/// All ranks of the job must run it. Those that are neither end only keep step.
struct Transfer {
    Away away = Away::sender;
    int bytes = mebibyte;
    StartSend start_send = MPI_Isend;
    bool is_persistent = false; ///< If so, `start_send` only makes the request.
    int send_stride = 1;        ///< 2 for a datatype with gaps.
    int receive_stride = 1;
    bool receives_first = true;
    bool from_any_source = false;
    bool polls = false; ///< Whether the end that is not away tests, in place of waiting.
    MPI_Comm comm = MPI_COMM_WORLD;
    int sender = 0;
    int receiver = 1;

    void run() const;
};
