#include "control/spawn.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/types.hpp"

namespace cohort {

SpawnRequest SpawnRequest::parse(std::string_view text) {
    constexpr std::size_t fields_before_programs = 3;
    const Fields fields = unpack_fields(text, fields_before_programs + 1);
    SpawnRequest request{fields[0], fields[1], unpack_fields(fields[2]), {}};
    for (int room = most_ranks; const std::string& packed : std::span(fields).subspan(fields_before_programs)) {
        const Fields program = unpack_fields(packed, 7);
        const std::optional<int> ranks = number_between(program[1], 1, room);
        if (!ranks)
            fail(MPI_ERR_ARG, "a job can have from 1 to {} ranks", most_ranks);
        room -= *ranks;
        request.programs.push_back({unpack_fields(program[0], 1), *ranks, program[2], program[3], program[4],
                                    program[5], unpack_fields(program[6])});
    }
    return request;
}

std::string SpawnRequest::text() const {
    Fields fields{host, directory, pack_fields(environment)};
    for (const SpawnedProgram& program : programs)
        fields.push_back(
            pack_fields({pack_fields(program.command), std::to_string(program.ranks), program.directory, program.path,
                         program.hosts, program.host_file, pack_fields(program.environment)}));
    return pack_fields(fields);
}

} // namespace cohort
