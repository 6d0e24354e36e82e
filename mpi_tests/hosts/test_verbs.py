"""Jobs on a real verbs device, in the emulated guest, with no setting but the transport.

A job that used any other provider there would say so, which makes an empty standard error a part of each test.
"""

import json

import pytest
from cluster import BUILD, DEVICES, MPIRUN, SCENARIOS, Unavailable, figures_in, link_new_libfabric
from guest import DEVICE, Guest

BOTH_RANKS = ["0 guest", "1 guest"]
NETWORK = {"COHORT_TRANSPORT": "ofi"}
NO_SINGLE_COPY = {"COHORT_SINGLE_COPY": "off"}  # Or else the kernel would carry a window's puts and gets.


def jobs_of_the_ofi_suite():
    """The chapters' programs, each as its number of ranks and its command."""
    for test in json.loads((BUILD / "meson-info/intro-tests.json").read_text()):
        if "cohort:ofi" in test["suite"] and test["cmd"][1].endswith("cluster.py") and " on " in test["name"]:
            job = [BUILD / word if word.startswith("mpi_tests/") else word for word in test["cmd"][3:]]
            settings = {name: value for name, value in test["env"].items() if name.startswith("COHORT_")}
            yield pytest.param(job, settings, id=test["name"].removesuffix(" (ofi)"))


@pytest.fixture(scope="module")
def guest():
    try:
        with Guest() as running:
            yield running
    except Unavailable as reason:
        pytest.skip(str(reason))


@pytest.fixture(params=["system", pytest.param("new", marks=pytest.mark.slow)])
def output(request, guest, tmp_path):
    """Runs a job that must succeed, with each libfabric, and returns its sorted lines."""
    try:
        library = link_new_libfabric(tmp_path) if request.param == "new" else {}
    except Unavailable as reason:
        pytest.skip(str(reason))

    def run(ranks, *program, settings=None):
        result = guest.run(MPIRUN, "-n", ranks, *program, env=NETWORK | library | (settings or {}), seconds=900)
        assert (result.returncode, result.stderr) == (0, ""), result.stdout
        return sorted(result.stdout.splitlines())

    return run


def test_messages_of_every_protocol_arrive(output):
    assert output(2, SCENARIOS, "exchange") == BOTH_RANKS


def test_read_only_file_backed_huge_and_remapped_memory_can_be_sent(guest, output):
    guest.run("sysctl", "vm.nr_hugepages=8")
    output(2, SCENARIOS, "unusual-memory", 1)


def test_a_buffer_is_registered_once_and_moves_by_rdma(output):
    counts = figures_in(output(2, DEVICES, "send-one-buffer", 20))
    assert (counts["registrations_of_sender"], counts["registrations_of_receiver"]) == (1, 1)
    assert 1 <= counts["send_verbs_per_message"] <= 8  # In sends of the provider's buffers it would take 64.


def test_a_target_serves_no_message_and_its_key_dies_with_the_window(output):
    counts = figures_in(output(2, DEVICES, "access-window", settings=NO_SINGLE_COPY))
    assert (counts["served"], counts["keys_of_open_window"], counts["keys_of_freed_window"]) == (0, 1, 0)


def test_puts_and_gets_complete_while_their_target_is_stopped(output):
    assert output(2, DEVICES, "access-stopped-target", settings=NO_SINGLE_COPY) == ["target_is_still_stopped 1"]


def test_a_short_stress_run(output):
    output(3, BUILD / "mpi_tests/stress/stress", 1, 10)


@pytest.mark.slow
def test_the_main_job(output):
    assert len(output(32, BUILD / "mpi_tests/hosts/training_split")) == 32


@pytest.mark.slow
@pytest.mark.parametrize(("job", "settings"), list(jobs_of_the_ofi_suite()))
def test_a_job_of_the_ofi_suite(output, job, settings):
    output(*job, settings=settings)


@pytest.mark.parametrize(
    ("obstacle", "advice"),
    [
        ("ulimit -l 8192", "cannot register memory with libfabric (is 'ulimit -l' too low?)"),
        ("export FI_UNIVERSE_SIZE=1024", "verbs;ofi_rxm on d0 (is 'ulimit -l' too low, or FI_UNIVERSE_SIZE too high?)"),
        ("ip address del 10.88.0.1/24 dev d0", "RDMA needs an IP address on the device"),
        ("mount -t tmpfs none /etc/libibverbs.d", "libfabric has no provider for it"),
    ],
    ids=["locked memory", "queue size", "no address", "no driver"],
)
def test_a_slower_provider_is_used_with_one_message_that_says_what_to_change(guest, obstacle, advice):
    unprivileged = ["setpriv", "--bounding-set", "-ipc_lock"]
    job = [*unprivileged, MPIRUN, "-n", 2, SCENARIOS, "exchange"]
    result = guest.run("unshare", "--mount", "sh", "-c", f'{obstacle}; exec "$@"', "sh", *job, env=NETWORK)
    guest.run("ip", "address", "replace", "10.88.0.1/24", "dev", "d0")
    assert (result.returncode, sorted(result.stdout.splitlines())) == (0, BOTH_RANKS), result.stderr
    [message] = result.stderr.splitlines()
    assert message.startswith(f"cohort: host guest uses libfabric's provider net, and not its RDMA device {DEVICE}: ")
    assert advice in message


@pytest.mark.parametrize("version", ["system", pytest.param("new", marks=pytest.mark.slow)])
def test_a_huge_job_fits_its_queues_to_the_device(guest, tmp_path, version):
    try:
        library = link_new_libfabric(tmp_path) if version == "new" else {}
    except Unavailable as reason:
        pytest.skip(str(reason))
    result = guest.run(BUILD / "mpi_tests/hosts/transport_tests", "[verbs]", env=library)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert "in 1 test case" in result.stdout
