/// An open file: its storage, its view, its pointers and its hints. io/access.hpp reads and writes it.
///
/// A collective function here ends alike on all ranks: if it fails on one, it throws that error on all.
#pragma once

#include "comm/agreement.hpp"
#include "io/hints.hpp"
#include "io/pending.hpp"
#include "io/shared_state.hpp"
#include "io/view.hpp"
#include "io/worker.hpp"

#include <memory>

namespace cohort {

class File : public ErrorHandlerOwner {
public:
    /// What a rank gives to a collective call. If the program's arguments were invalid, these are just placeholders.
    struct OpenArguments {
        std::string_view name;
        int amode = 0;
        const Info* info = nullptr;
        std::optional<Error> invalid;
    };
    struct ViewArguments {
        Count displacement = 0;
        Ref<Datatype> etype;
        Ref<Datatype> filetype;
        std::string_view datarep;
        const Info* info = nullptr;
        std::optional<Error> invalid;
    };

    /// Collective. The result has no error handler yet.
    static Ref<File> open(Communicator& parent, const OpenArguments& arguments);
    File(Communicator& parent, std::string_view given_name, int access_mode, std::unique_ptr<io::Storage> opened);

    const ErrorHandlerOwner* parent_session() const override { return comm->session.get(); }
    bool has_mode(int mode) const { return (amode & mode) != 0; }
    /// Throws an Error unless the access mode allows this.
    void check_direction(io::Direction direction) const;
    /// Throws an Error with MPI_MODE_SEQUENTIAL.
    void check_seekable() const;

    // Collective.
    /// The file is closed even if this throws.
    void close();
    void sync();
    void set_size(Count bytes) { resize(bytes, &io::Storage::resize); }
    void preallocate(Count bytes) { resize(bytes, &io::Storage::preallocate); }
    void set_view(const ViewArguments& arguments);
    void set_info(const Info* info);
    void set_atomicity(bool enabled);
    void seek_shared(Count offset, int whence);

    void seek(Count offset, int whence) { pointer = seek_target(pointer, offset, whence); }
    Count size() const;
    /// Where in the file the view has the etype at `offset`.
    Count byte_offset(Count offset) const;
    Ref<Info> info() const;

    const Ref<const io::View>& view() const { return view_; }
    const io::Hints& hints() const { return hints_; }
    const std::vector<int>& aggregators() const { return aggregators_; }
    bool is_atomic() const { return is_atomic_; }
    io::Storage& storage() const { return *storage_; }

    const std::string name;
    const int amode;
    io::SharedState shared;
    const Ref<Communicator> comm; ///< Private to the file.
    io::Worker worker;
    io::PendingAccesses pending;
    Count pointer = 0;         ///< The individual one, in etypes.
    Ref<Request> split_access; ///< The split collective that has begun, or null.
    /// The first error of an access that no call will complete. The next sync or close returns it.
    std::optional<Error> unreported;

private:
    /// What rank 0 tells the others when the file is opened, and when its view or its hints change.
    struct Announcement {
        io::Hints hints;
        Count pointer;
    };

    void start(const Info* info, std::optional<Error> failure);
    Count announce(const Team& team, Announcement announcement);
    Team team(CollectiveKind kind) const { return comm->team(kind, CallMode::blocking); }
    std::optional<Error> try_system_calls(const std::function<void()>& calls) const;
    void resize(Count bytes, void (io::Storage::*change)(Count));
    Count seek_target(Count current, Count offset, int whence) const;

    std::unique_ptr<io::Storage> storage_;
    Ref<const io::View> view_;
    io::Hints hints_;
    std::vector<int> aggregators_;
    bool is_atomic_ = false;
};

} // namespace cohort
