// The heading, the findings and the tables.

const numberColumn = (title, textOf) => ({ title, textOf, className: "number" });
const textColumn = (title, textOf) => ({ title, textOf, className: "" });
const nameColumn = (title, textOf, hintOf) => ({ title, textOf, hintOf, className: "name" });
const shareColumn = (shareOf) => ({ title: "", shareOf, className: "share" });

/** Long tables grow on demand, so that a large job's page opens at once. */
function showTable(id, items, columns, ifEmpty, firstRows = 8) {
    if (items.length === 0) {
        append(byId(id), "p", ifEmpty, "quiet");
        return;
    }
    const table = append(byId(id), "table");
    const heading = append(table, "tr");
    for (const column of columns) append(heading, "th", column.title, column.className);
    const more = append(byId(id), "button");
    let shown = 0;
    const showMore = (count) => {
        for (const item of items.slice(shown, shown + count)) {
            const row = append(table, "tr");
            for (const { textOf, hintOf, shareOf, className } of columns) {
                const cell = append(row, "td", textOf?.(item), className);
                if (hintOf) cell.title = hintOf(item);
                if (shareOf) append(cell, "div").style.width = `${100 * clamp(shareOf(item) || 0, 0, 1)}%`;
            }
        }
        shown += count;
        more.hidden = shown >= items.length;
        more.textContent = `Show more of the other ${countText(items.length - shown)}`;
    };
    more.addEventListener("click", () => showMore(Math.max(50, shown)));
    showMore(firstRows);
}

function showHeading() {
    document.title = byId("title").textContent = `Profile of ${profile.programs.join(", ")}`;
    byId("subtitle").textContent =
        `${counted(profile.size, "rank")} on ${counted(profile.hosts, "host")}, ${timeText(profile.duration)}. ` +
        `${percentText(total("in_mpi"), total("recorded"))} of the ranks' time was in MPI, and ` +
        `${percentText(total("waiting"), total("recorded"))} went on waiting for another rank.`;
    for (const finding of profile.findings) append(byId("findings"), "li", finding.text);
    for (const caveat of profile.caveats) append(byId("findings"), "li", caveat, "caveat");
}

const total = (member) => sum(profile.ranks, (rank) => rank[member]);

const siteColumns = (siteOf) => [
    nameColumn("Call", (item) => siteOf(item).function),
    nameColumn("Place", (item) => placeText(siteOf(item).place), (item) => siteOf(item).place),
];

function showWaits() {
    const reasons = { late_sender: "to send", late_receiver: "to receive", late_member: "to arrive" };
    const waiting = total("waiting");
    showTable("waits", profile.waits, [
        textColumn("Waited for", (wait) => `rank ${wait.late_rank} ${reasons[wait.cause]}`),
        numberColumn("Time lost", (wait) => timeText(wait.time)),
        shareColumn((wait) => wait.time / waiting),
        textColumn("By ranks", (wait) => runsText(wait.waiting_ranks)),
        ...siteColumns((wait) => profile.sites[wait.site]),
        numberColumn("Waits", (wait) => countText(wait.calls)),
    ], "No wait for another rank was recorded.");
}

function showSites() {
    const inMpi = total("in_mpi");
    showTable("sites", profile.sites, [
        ...siteColumns((site) => site),
        numberColumn("Time", (site) => timeText(site.time)),
        shareColumn((site) => site.time / inMpi),
        numberColumn("Waiting", (site) => timeText(site.waiting)),
        numberColumn("Most on a rank", (site) => `${timeText(site.most_time)} (rank ${site.most_rank})`),
        numberColumn("Calls", (site) => countText(site.calls)),
        numberColumn("Longest", (site) => timeText(site.longest)),
        numberColumn("Sent", (site) => bytesText(site.bytes_sent)),
    ], "No call was recorded.");
}

function showTimes() {
    const extreme = (sign) => ([, member]) => {
        const found = profile.ranks.reduce((best, rank) => (sign * (rank[member] - best[member]) > 0 ? rank : best));
        return `${timeText(found[member])} (rank ${found.rank})`;
    };
    showTable("times", [["Outside MPI", "outside_mpi"], ["In MPI", "in_mpi"], ["Of that, waiting", "waiting"]], [
        textColumn("", ([title]) => title),
        numberColumn("Least", extreme(-1)),
        numberColumn("Mean", ([, member]) => timeText(total(member) / profile.ranks.length)),
        numberColumn("Most", extreme(1)),
    ]);
}

function showSizes() {
    const messages = sum(profile.message_sizes, (sizes) => sizes.messages);
    const range = ({ least, most }) => (most < 2 ? bytesText(most) : `from ${bytesText(least)}`);
    showTable("sizes", profile.message_sizes, [
        textColumn("Size", range),
        numberColumn("Messages", (sizes) => countText(sizes.messages)),
        shareColumn((sizes) => sizes.messages / messages),
        numberColumn("In all", (sizes) => bytesText(sizes.bytes)),
    ], "None was sent.", 12);
}

function showFiles() {
    const totalOf = (kind, member) => sum(profile.ranks, (rank) => rank[kind][member]);
    showTable("files", ["reads", "writes"].filter((kind) => totalOf(kind, "operations") !== 0), [
        textColumn("", (kind) => kind),
        numberColumn("Calls", (kind) => countText(totalOf(kind, "operations"))),
        numberColumn("Bytes", (kind) => bytesText(totalOf(kind, "bytes"))),
        numberColumn("Time", (kind) => timeText(totalOf(kind, "time"))),
    ], "None was read or written through MPI.");
}

function showRanks() {
    const waiting = total("waiting");
    showTable("ranks", [...profile.ranks].sort((left, right) => right.waited_for - left.waited_for), [
        textColumn("Rank", (rank) => `${rank.rank}${rank.cut_short ? " (cut short)" : ""}`),
        nameColumn("Host", (rank) => rank.host),
        textColumn("CPUs", (rank) => runsText(rank.cpus)),
        numberColumn("Outside MPI", (rank) => timeText(rank.outside_mpi)),
        numberColumn("In MPI", (rank) => timeText(rank.in_mpi)),
        numberColumn("Waiting", (rank) => timeText(rank.waiting)),
        numberColumn("Others waited for it", (rank) => timeText(rank.waited_for)),
        shareColumn((rank) => rank.waited_for / waiting),
    ]);
}

for (const show of [showHeading, showWaits, showSites, showTimes, showSizes, showFiles, showRanks]) show();
