# shellcheck shell=bash
# Unpacks what Debian has into external/, with an apt of its own, so that the system's packages stay as they are.

# Runs apt-get in the folder that the first argument names, as on an empty system of the second's architecture.
apt_get_in() (
    cd "$1" || return
    mkdir -p lists/partial archives/partial
    touch status
    local release options=(-qq -o Dir::State="$PWD" -o Dir::State::status="$PWD/status" -o Dir::Cache="$PWD"
        -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- -o APT::Sandbox::User=root
        -o APT::Architecture="$2" -o APT::Architectures="$2")
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016 # The variable is apt's.
    apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" | sort -u |
        awk -v release="$release" '{ print "deb", $1, release, "main"; print "deb-src", $1, release, "main" }' >sources.list
    apt-get "${options[@]}" update
    apt-get "${options[@]}" "${@:3}" >/dev/null
)

# Puts the source of the package that the second argument names in external/<first argument>, unless that is done.
unpack_source() {
    [[ ! -e external/$1 ]] || return 0
    echo "Unpacking Debian's source of $2 into external/$1"
    local work
    work=$(mktemp -d)
    apt_get_in "$work" "$(dpkg --print-architecture)" source --download-only "$2"
    mkdir -p external
    dpkg-source -q --no-check --no-copy --skip-debianization --extract "$work"/*.dsc "external/$1" # apt has checked it.
    rm -r "$work"
}

# Puts the packages after the first argument, with all that they need, in external/<architecture>, unless that is done.
unpack_packages() {
    local architecture=$1 work package
    shift
    [[ ! -e external/$architecture ]] || return 0
    echo "Unpacking Debian's packages into external/$architecture: $*"
    work=$(mktemp -d)
    apt_get_in "$work" "$architecture" install --yes --download-only --no-install-recommends "$@"
    for package in "$work"/archives/*.deb; do
        dpkg-deb --extract "$package" "$work/root"
    done
    mkdir -p external
    mv "$work/root" "external/$architecture"
    rm -r "$work"
}
