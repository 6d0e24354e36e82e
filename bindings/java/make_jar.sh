#!/bin/sh
# Meson's own jar() starts a compiler for each source. Usage: make_jar.sh JAVAC JAR OUTPUT [JAVAC ARGUMENT]...
set -eu
javac=$1 jar=$2 output=$3
shift 3
rm -rf "$output.classes"
"$javac" -J-XX:TieredStopAtLevel=1 -d "$output.classes" "$@"
"$jar" --create --file "$output" -C "$output.classes" .
