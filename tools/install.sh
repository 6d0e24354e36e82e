# shellcheck shell=bash
# Installs what is missing, and says so first. Sourced by tools/setup and the CI scripts, from the root of the checkout.

# Installs those of the named Debian or Ubuntu packages that are missing.
install_system_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is neither Debian nor Ubuntu. Going on as if its equivalents of these were installed: $*"
        return
    fi
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package; do
        dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing with apt-get: ${missing[*]}"
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "That needs root, and there is no sudo. Install them as root, then run this again." >&2
            return 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    # One broken source fails the whole update, though the lists that matter here may have arrived.
    "${apt[@]}" update || true
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# Prints the program that can install from conda-forge, or fails.
conda_program() {
    command -v micromamba || command -v mamba || command -v conda
}

# Installs the conda-forge packages after the first argument into external/<first argument>, unless that is done.
# Each MPI needs a prefix of its own, since they all have an mpi.h and an mpiexec.
install_from_conda_forge() {
    local prefix=$PWD/external/$1 conda
    shift
    [[ ! -s $prefix/conda-meta/history ]] || return 0
    if ! conda=$(conda_program); then
        echo "Installing $* from conda-forge needs micromamba, mamba or conda, and none is on the PATH." >&2
        return 1
    fi
    echo "Installing from conda-forge into $prefix: $*"
    "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null
}
