/// Lets Java's commands find mpi.jar, whatever class path the user gives them.
#pragma once

#include <string>
#include <vector>

namespace cohort::tools {

/// Changes `command` if it starts a JVM and the binding is built.
void add_binding_if_java(std::vector<std::string>& command);

/// The javac command for these arguments.
std::vector<std::string> javac_with_binding(std::vector<std::string> arguments);

} // namespace cohort::tools
