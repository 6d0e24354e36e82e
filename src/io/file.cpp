#include "io/file.hpp"

#include "base/arithmetic.hpp"
#include "base/lock.hpp"
#include "coll/collectives.hpp"
#include "comm/failures.hpp"
#include "comm/hints.hpp"
#include "comm/recovery.hpp"
#include "io/domains.hpp"

#include <bit>
#include <ranges>

namespace cohort {
namespace {

using io::Direction;
using io::Storage;

void check_amode(int amode) {
    constexpr int directions = MPI_MODE_RDONLY | MPI_MODE_RDWR | MPI_MODE_WRONLY;
    constexpr int options = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_UNIQUE_OPEN |
                            MPI_MODE_SEQUENTIAL | MPI_MODE_APPEND;
    const auto has = [&](int modes) { return (amode & modes) != 0; };
    if (has(~(directions | options)))
        fail(MPI_ERR_AMODE, "amode is {}, which has bits that are no file's MPI_MODE_ constant", amode);
    if (!std::has_single_bit(static_cast<unsigned>(amode & directions)))
        fail(MPI_ERR_AMODE, "amode must have exactly one of MPI_MODE_RDONLY, MPI_MODE_RDWR and MPI_MODE_WRONLY");
    if (has(MPI_MODE_RDONLY) && has(MPI_MODE_CREATE | MPI_MODE_EXCL))
        fail(MPI_ERR_AMODE, "amode cannot have MPI_MODE_CREATE or MPI_MODE_EXCL together with MPI_MODE_RDONLY");
    if (has(MPI_MODE_RDWR) && has(MPI_MODE_SEQUENTIAL))
        fail(MPI_ERR_AMODE, "amode cannot have MPI_MODE_SEQUENTIAL together with MPI_MODE_RDWR");
}

} // namespace

/// Rank 0 opens the file first, so that only it creates it, and so that a missing file costs the file system one
/// lookup.
Ref<File> File::open(Communicator& parent, const OpenArguments& arguments) {
    const int amode = arguments.amode;
    parent.require_one_group("a file");
    const Ref<Communicator> kept = &parent; // Another thread may free it meanwhile.
    const bool is_first = parent.rank() == 0;
    const int permissions = io::Hints::permissions_in(arguments.info);
    std::unique_ptr<Storage> storage;
    const auto open_storage = [&](bool opens) {
        return try_locally(parent.local, [&] {
            check_amode(amode);
            if (const Unlocked unlocked; opens)
                storage = std::make_unique<Storage>(arguments.name, amode, is_first, permissions);
        });
    };
    const Team team = parent.team(CollectiveKind::file_open, CallMode::blocking);
    agree_on_error(team, arguments.invalid ? arguments.invalid : open_storage(is_first), {"amode", amode}).run();
    std::optional<Error> failure = open_storage(!is_first);

    const Ref<File> file = make<File>(parent, arguments.name, amode, std::move(storage));
    try {
        file->start(arguments.info, std::move(failure));
    } catch (const Error&) {
        file->shared.close();
        throw;
    }
    return file;
}

File::File(Communicator& parent, std::string_view given_name, int access_mode, std::unique_ptr<Storage> opened)
    : name(given_name), amode(access_mode), shared(parent), comm(shared.comm()), storage_(std::move(opened)) {
    Datatype& byte = predefined_type(MPI_BYTE);
    view_ = make<io::View>(0, byte, byte, io::DataRepresentation::named("native"), true);
}

void File::start(const Info* info, std::optional<Error> failure) {
    Announcement announcement{};
    if (comm->rank() == 0) {
        if (has_mode(MPI_MODE_APPEND))
            failure = try_system_calls([&] { announcement.pointer = storage_->size(); });
        shared.exchange_pointer(announcement.pointer);
        announcement.hints = io::Hints::defaults(storage_->is_local(), storage_->block_bytes());
        announcement.hints.accept(info);
    }
    const Team members = team(CollectiveKind::file_open);
    agree_on_error(members, std::move(failure)).run();
    pointer = announce(members, announcement);
    comm->name = "the file " + storage_->description();
}

/// Takes on the hints of rank 0, and returns its pointer. What rank 0 has done to the shared one has happened by then.
Count File::announce(const Team& team, Announcement announcement) {
    coll::bcast(team, bytes_at(&announcement, sizeof announcement), 0).run();
    const io::Hints old = std::exchange(hints_, announcement.hints);
    if (aggregators_.empty() || old.aggregators != hints_.aggregators ||
        old.aggregators_per_host != hints_.aggregators_per_host)
        aggregators_ = io::choose_aggregators(comm->local, hints_);
    if (old.access_style != hints_.access_style)
        storage_->advise(hints_.advice());
    return announcement.pointer;
}

std::optional<Error> File::try_system_calls(const std::function<void()>& calls) const {
    return try_locally(comm->local, [&] {
        const Unlocked unlocked;
        calls();
    });
}

void File::check_direction(Direction direction) const {
    if (direction == Direction::write && has_mode(MPI_MODE_RDONLY))
        fail(MPI_ERR_READ_ONLY, "{} was opened with MPI_MODE_RDONLY", storage_->description());
    if (direction == Direction::read && has_mode(MPI_MODE_WRONLY))
        fail(MPI_ERR_ACCESS, "{} was opened with MPI_MODE_WRONLY", storage_->description());
}

void File::check_seekable() const {
    if (has_mode(MPI_MODE_SEQUENTIAL))
        fail(MPI_ERR_UNSUPPORTED_OPERATION,
             "{} was opened with MPI_MODE_SEQUENTIAL, so it can only be read or written at the shared file pointer",
             storage_->description());
}

/// An aggregator holds other ranks' data, so an error that shows only now is one for all.
void File::close() {
    pending.await();
    worker.stop();
    std::optional<Error> failure = try_system_calls([&] { storage_->close(); });
    if (const Ref<Request> unended = std::exchange(split_access, nullptr); unended && unended->completion.error())
        failure = at_own_rank(comm->local, *unended->completion.error());
    if (unreported)
        failure = std::move(unreported);

    // Returns whether all ranks have come this far. An own error matters more than a fault, since data may be lost.
    std::optional<Error> outcome;
    const auto agree_on = [&](const std::optional<Error>& own) {
        try {
            agree_on_error(team(CollectiveKind::file_close), own).run();
            return true;
        } catch (const Error& error) {
            outcome = outcome.value_or(error.is_fault() ? own.value_or(error) : error);
            return !error.is_fault();
        }
    };
    const auto remove = [&] { return try_system_calls([&] { storage_->remove(); }); };
    // All have closed the file after the first, so NFS need not keep a deleted one under another name.
    const bool deletes = has_mode(MPI_MODE_DELETE_ON_CLOSE);
    const bool is_whole = agree_on(failure) && (!deletes || agree_on(comm->rank() == 0 ? remove() : std::nullopt));
    shared.close();
    const auto is_alive = [&](int rank) { return !engine().processes.has_failed(comm->local.processes[rank]); };
    if (deletes && !is_whole && std::ranges::none_of(std::views::iota(0, comm->rank()), is_alive))
        remove();
    if (outcome)
        throw std::move(*outcome);
}

void File::sync() {
    pending.await();
    std::optional<Error> failure = try_system_calls([&] { storage_->sync(); });
    if (unreported)
        failure = std::exchange(unreported, std::nullopt);
    agree_on_error(team(CollectiveKind::file_sync), std::move(failure)).run();
}

/// The first agreement also keeps the change behind what any rank has written before.
void File::resize(Count bytes, void (Storage::*change)(Count)) {
    const auto check = [&] {
        check_seekable();
        check_direction(Direction::write);
        if (bytes < 0)
            fail(MPI_ERR_ARG, "size is {}, but must not be negative", bytes);
    };
    pending.await();
    const Team members = team(CollectiveKind::file_resize);
    agree_on_error(members, try_locally(comm->local, check), {"size", bytes}).run();
    const auto apply = [&] { (storage_.get()->*change)(bytes); };
    agree_on_error(members, comm->rank() == 0 ? try_system_calls(apply) : std::nullopt).run();
}

void File::set_view(const ViewArguments& arguments) {
    const bool continues = arguments.displacement == MPI_DISPLACEMENT_CURRENT && has_mode(MPI_MODE_SEQUENTIAL);
    Ref<const io::View> next;
    const auto make_view = [&](Count displacement) {
        next = make<io::View>(displacement, *arguments.etype, *arguments.filetype,
                              io::DataRepresentation::named(arguments.datarep), !has_mode(MPI_MODE_RDONLY));
    };
    const auto first_attempt = [&] { make_view(continues ? 0 : arguments.displacement); };
    const Team members = team(CollectiveKind::file_set_view);
    agree_on_error(members, arguments.invalid ? arguments.invalid : try_locally(comm->local, first_attempt)).run();

    Announcement announcement{hints_, comm->rank() == 0 ? shared.exchange_pointer(0) : 0};
    announcement.hints.accept(arguments.info);
    if (const Count old_pointer = announce(members, announcement); continues)
        make_view(byte_offset(old_pointer));
    view_ = next;
    pointer = 0;
}

void File::set_info(const Info* info) {
    Announcement announcement{hints_, 0};
    announcement.hints.accept(info);
    announce(team(CollectiveKind::file_set_info), announcement);
}

void File::set_atomicity(bool enabled) {
    agree_on_error(team(CollectiveKind::file_set_atomicity), std::nullopt, {"flag", enabled}).run();
    is_atomic_ = enabled;
}

void File::seek_shared(Count offset, int whence) {
    const Team members = team(CollectiveKind::file_seek_shared);
    agree_on_error(members, std::nullopt, {"offset", offset}).run();
    const auto move = [&] {
        if (comm->rank() == 0)
            shared.exchange_pointer(seek_target(shared.pointer(), offset, whence));
    };
    agree_on_error(members, try_locally(comm->local, move), {"whence", whence}).run();
}

Count File::seek_target(Count current, Count offset, int whence) const {
    check_seekable();
    if (whence != MPI_SEEK_SET && whence != MPI_SEEK_CUR && whence != MPI_SEEK_END)
        fail(MPI_ERR_ARG, "whence is {}, but must be MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END", whence);
    Count base = whence == MPI_SEEK_CUR ? current : 0;
    if (whence == MPI_SEEK_END) { // The first etype that starts after the last byte of the file.
        const Count end = size();
        base = (view_->first_from(end) + view_->etype_bytes() - 1) / view_->etype_bytes();
    }
    if (checked_sum(base, offset) < 0)
        fail(MPI_ERR_ARG, "offset is {}, which leads to {}, before the start of the view", offset, base + offset);
    return base + offset;
}

Count File::size() const {
    const Unlocked unlocked;
    return storage_->size();
}

Count File::byte_offset(Count offset) const {
    if (offset < 0)
        fail(MPI_ERR_ARG, "offset is {}, but must not be negative", offset);
    if (view_->end() == 0)
        return view_->displacement;
    if (offset >= view_->end() / view_->etype_bytes())
        fail(MPI_ERR_ARG, "offset is {}, which is beyond the end of the view", offset);
    return view_->offset_of(offset * view_->etype_bytes());
}

Ref<Info> File::info() const {
    const Ref<Info> used = make<Info>();
    hints_.report(*used, static_cast<int>(aggregators_.size()));
    if (name.size() < MPI_MAX_INFO_VAL)
        used->set("filename", name);
    report_memory_kinds(*used);
    return used;
}

} // namespace cohort
