/// Thin owners of MPI_T's handles, which check every call.
#pragma once

#include "support/mpi_test.hpp"

#include <array>
#include <cstdlib>
#include <functional>
#include <vector>

#define OK(call) REQUIRE((call) == MPI_SUCCESS)

struct Tool {
    Tool() {
        int provided = -1;
        OK(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
        REQUIRE(provided == MPI_THREAD_MULTIPLE);
    }
    ~Tool() { CHECK(MPI_T_finalize() == MPI_SUCCESS); }
};

struct Control : Tool {
    explicit Control(const char* name) {
        OK(MPI_T_cvar_get_index(name, &index));
        OK(MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count));
    }
    ~Control() { MPI_T_cvar_handle_free(&handle); }

    template <typename T = MPI_Count>
    T read() const {
        T value{};
        OK(MPI_T_cvar_read(handle, &value));
        return value;
    }
    int write(MPI_Count value) const { return MPI_T_cvar_write(handle, &value); }

    int index = -1;
    int count = -1;
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
};

/// A performance variable in a session of its own, started if it can be.
struct Meter : Tool {
    explicit Meter(const std::string& name, int variable_class = MPI_T_PVAR_CLASS_COUNTER) {
        int count = -1;
        OK(MPI_T_pvar_get_index(name.c_str(), variable_class, &index));
        OK(MPI_T_pvar_session_create(&session));
        OK(MPI_T_pvar_handle_alloc(session, index, nullptr, &handle, &count));
        REQUIRE(count == 1);
        OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    }
    ~Meter() { MPI_T_pvar_session_free(&session); }

    template <typename T = unsigned long long>
    T read() const {
        T value{};
        OK(MPI_T_pvar_read(session, handle, &value));
        return value;
    }

    int index = -1;
    MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
    MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
};

/// Records the events of one type.
struct Listener : Tool {
    using Elements = std::array<MPI_Count, 6>;

    explicit Listener(const char* name, MPI_T_cb_safety safety = MPI_T_CB_REQUIRE_NONE) {
        int index = -1;
        OK(MPI_T_event_get_index(name, &index));
        OK(MPI_T_event_handle_alloc(index, nullptr, MPI_INFO_NULL, &registration));
        OK(MPI_T_event_register_callback(registration, safety, MPI_INFO_NULL, this, record));
    }
    ~Listener() { MPI_T_event_handle_free(registration, nullptr, nullptr); }

    /// Frees the registration, which delivers what is left.
    const std::vector<Elements>& finish() {
        const auto farewell = [](MPI_T_event_registration, MPI_T_cb_safety, void* self) {
            ++static_cast<Listener*>(self)->farewells;
        };
        OK(MPI_T_event_handle_free(registration, this, farewell));
        return events;
    }

    static void record(MPI_T_event_instance instance, MPI_T_event_registration, MPI_T_cb_safety, void* data) {
        Listener& self = *static_cast<Listener*>(data);
        MPI_T_event_copy(instance, self.events.emplace_back().data());
        MPI_T_event_get_timestamp(instance, &self.times.emplace_back());
        if (self.also)
            self.also(instance);
    }

    MPI_T_event_registration registration = nullptr;
    std::vector<Elements> events;
    std::vector<MPI_Count> times;
    std::function<void(MPI_T_event_instance)> also;
    MPI_Count dropped = 0;
    int farewells = 0;
};

inline void send_to_self(int bytes, int tag = 0) {
    std::vector<char> out(bytes);
    std::vector<char> in(bytes);
    MPI_Sendrecv(out.data(), bytes, MPI_CHAR, 0, tag, in.data(), bytes, MPI_CHAR, 0, tag, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
}

inline bool is_over_network(int peer) {
    const char* order = std::getenv("COHORT_TRANSPORT");
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    int leader = rank_in();
    MPI_Bcast(&leader, 1, MPI_INT, 0, host);
    MPI_Comm_free(&host);
    std::vector<int> leaders(size_of());
    MPI_Allgather(&leader, 1, MPI_INT, leaders.data(), 1, MPI_INT, MPI_COMM_WORLD);
    return peer != rank_in() && (leaders[peer] != leader || (order && std::string(order).starts_with("ofi")));
}
