/// A message that its receiver reads in the sender's shareable heap, in place of copying it out.
///
/// The send is not over until the loan is, so a rank that holds one must not wait for that sender's next step.
#pragma once

#include "datatype/buffer.hpp"
#include "p2p/packet.hpp"

namespace cohort {

class Channel;

class Loan {
public:
    Loan() = default;
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { give_back(); }

    /// The message, once the receive into `buffer` has ended. It is in `buffer` unless it has been lent.
    Buffer message(const Buffer& buffer) const {
        return data_ ? Buffer{const_cast<std::byte*>(data_), buffer.count, buffer.type} : buffer;
    }

    void begin(const std::byte* data, Channel& sender, Sequence sequence) {
        assert(!data_);
        data_ = data;
        sender_ = &sender;
        sequence_ = sequence;
    }
    void give_back() {
        if (std::exchange(data_, nullptr))
            send_finish();
    }

private:
    void send_finish() const;

    const std::byte* data_ = nullptr;
    Channel* sender_ = nullptr;
    Sequence sequence_ = 0;
};

} // namespace cohort
