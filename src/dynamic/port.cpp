#include "dynamic/port.hpp"

#include "base/quotes.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "comm/failures.hpp"
#include "comm/recovery.hpp"
#include "dynamic/port_name.hpp"
#include "registry/settings.hpp"

#include <climits>

namespace cohort {
namespace {

/// By their passwords. Never destroyed, since the program's exit handlers may still call MPI.
auto& open_ports() {
    static auto& ports = *new std::map<std::string, std::shared_ptr<Port>>;
    return ports;
}

/// For messages, which must not show the secrets.
std::string describe(const ipc::Contact& contact) {
    return fmt::format("TCP port {} of host {}", contact.port, contact.host);
}

auto find_own_port(std::string_view name) {
    const ipc::Contact contact = parse_port_name(name);
    const auto found = open_ports().find(contact.password);
    if (found == open_ports().end())
        fail(MPI_ERR_PORT, "the port ({}) has been closed, or was opened by another process", describe(contact));
    return found;
}

} // namespace

Port::Port(ipc::Listener::Reach reach, int error_class) : listener_(reach), error_class_(error_class) {}

std::string Port::name() const {
    return port_name_of(listener_.contact());
}

void Port::close() {
    is_closed_ = true;
    listener_.close();
    clients_.clear();
}

void Port::take_clients() {
    for (ipc::Listener::Client& client : listener_.take_clients())
        clients_.push_back(std::move(client.stream));
    if (clients_.empty() && !listener_.greet_new())
        fail(MPI_ERR_OTHER, "cannot accept a connection: too many open files{}", relevant_limits(EMFILE));
}

std::unique_ptr<SocketBridge> Port::accept(Nanoseconds deadline, int other, const std::function<bool()>& gives_up) {
    const auto is_over = [&] { return is_closed_ || (gives_up && gives_up()); };
    std::array sources{pollfd{listener_.descriptor(), POLLIN, 0}, pollfd{other, POLLIN, 0}};
    while (!is_over()) {
        take_clients();
        if (!clients_.empty()) {
            auto bridge = std::make_unique<SocketBridge>(std::move(clients_.front()), error_class_);
            clients_.pop_front();
            bridge->send_identification();
            if (bridge->await_identification(std::min(deadline, deadline_after(settings().network_timeout))))
                return bridge;
        } else if (now() >= deadline || sources[1].revents != 0) {
            break;
        } else {
            wait_for_input_unless([&] { return is_over() || !clients_.empty(); }, sources, deadline);
        }
    }
    return nullptr;
}

std::string open_port() {
    const auto port = std::make_shared<Port>(ipc::Listener::Reach::any_host, MPI_ERR_PORT);
    std::string name = port->name();
    open_ports().emplace(parse_port_name(name).password, port);
    return name;
}

void close_port(std::string_view name) {
    const auto port = find_own_port(name);
    port->second->close();
    open_ports().erase(port);
}

void close_all_ports() {
    open_ports().clear();
}

Nanoseconds timeout_from(const Info* info, Nanoseconds usual) {
    const std::optional<std::string_view> text = info ? info->hint("timeout") : std::nullopt;
    if (!text)
        return usual;
    const std::optional<int> seconds = number_between(*text, 0, INT_MAX);
    if (!seconds)
        fail(MPI_ERR_INFO_VALUE, "the info key timeout is {}, but must be a whole number of seconds, or 0 for no limit",
             in_quotes(*text));
    return *seconds * second;
}

std::unique_ptr<Bridge> accept_at_port(std::string_view name, Nanoseconds timeout, const Communicator& comm) {
    const std::shared_ptr<Port> port = find_own_port(name)->second;
    const GroupWatch watch(comm.local.processes);
    const auto has_fault = [&] { return comm.recovery && comm.recovery->fault(); };
    if (std::unique_ptr<Bridge> bridge = port->accept(deadline_after(timeout), /*other=*/-1, has_fault))
        return bridge;
    if (has_fault())
        throw Error(*comm.recovery->fault());
    if (port->is_closed())
        fail(MPI_ERR_PORT, "another thread has closed the port");
    fail(MPI_ERR_PORT, "nobody has connected within {} s (the info key timeout)", timeout / second);
}

std::unique_ptr<Bridge> connect_to_port(std::string_view name, Nanoseconds timeout) {
    const ipc::Contact contact = parse_port_name(name);
    const Nanoseconds deadline = deadline_after(timeout);
    if (std::optional<ipc::Contact::Greeted> greeted =
            contact.connect(contact.candidates(), wait_for_input, deadline)) {
        contact.send_hello(greeted->stream, "");
        auto bridge = std::make_unique<SocketBridge>(std::move(greeted->stream), MPI_ERR_PORT);
        if (bridge->await_identification(deadline)) {
            bridge->send_identification();
            return bridge;
        }
    }
    if (now() >= deadline)
        fail(MPI_ERR_PORT, "nobody has accepted at {} within {} s (COHORT_CONNECT_TIMEOUT, or the info key timeout)",
             describe(contact), timeout / second);
    fail(MPI_ERR_PORT, "the port ({}) has been closed, its process has ended, or it cannot be reached from here",
         describe(contact));
}

} // namespace cohort
