// The timeline: a lane for each thread of each rank.
//
// A pixel's colour mixes what its lane did in that pixel's time, so a frame costs one pass over the visible calls and
// no shape for each. Names and lines to the ranks that were waited for are added where they have room.

const [START, DURATION, SITE, WAITED_FOR, FIELDS] = [0, 1, 2, 3, 4];

class Lane {
    constructor([rank, thread, calls], rankProfile) {
        Object.assign(this, { rank, thread, calls, rankProfile });
        // Calls can nest, so the latest end so far is what a search by time needs.
        this.reach = new Float64Array(calls.length / FIELDS);
        for (let at = 0, latest = 0; at < calls.length; at += FIELDS)
            this.reach[at / FIELDS] = latest = Math.max(latest, calls[at + START] + calls[at + DURATION]);
    }

    get name() {
        return this.thread === 0 ? `${this.rank}` : `${this.rank}.${this.thread}`;
    }

    /** Visits each call that overlaps the time between `from` and `to`, with its start, end, site and late rank. */
    forEachCall(from, to, visit) {
        let low = 0;
        for (let high = this.reach.length; low < high; ) {
            const middle = (low + high) >> 1;
            if (this.reach[middle] < from) low = middle + 1;
            else high = middle;
        }
        const calls = this.calls;
        for (let at = low * FIELDS; at < calls.length && calls[at + START] <= to; at += FIELDS) {
            const end = calls[at + START] + calls[at + DURATION];
            if (end >= from) visit(calls[at + START], end, calls[at + SITE], calls[at + WAITED_FOR]);
        }
    }
}

/** The visible part of a range from 0 to `whole`. */
class Span {
    constructor(whole, shortest) {
        Object.assign(this, { whole, shortest: Math.min(shortest, whole), first: 0, length: whole });
    }

    get last() {
        return this.first + this.length;
    }

    pan(fraction) {
        this.first = clamp(this.first + fraction * this.length, 0, this.whole - this.length);
    }

    /** What is at the fraction `fixed` of it stays there. */
    zoom(factor, fixed = 0.5) {
        const length = clamp(this.length / factor, this.shortest, this.whole);
        this.first += fixed * (this.length - length);
        this.length = length;
        this.pan(0);
    }
}

class Timeline {
    static LEFT = 48;
    static TOP = 22;
    static RIGHT = 76;

    constructor(canvas) {
        const ranks = new Map(profile.ranks.map((rank) => [rank.rank, rank]));
        this.canvas = canvas;
        this.lanes = JSON.parse(byId("lane-data").textContent).map((lane) => new Lane(lane, ranks.get(lane[0])));
        this.laneOfRank = new Map(this.lanes.flatMap((lane, index) => (lane.thread === 0 ? [[lane.rank, index]] : [])));
        this.height = Math.min(this.lanes.length * 32, 512);
        this.time = new Span(Math.max(profile.duration, 1), 100);
        this.rows = new Span(this.lanes.length, 16);
        this.listen();
        this.draw();
    }

    get laneHeight() {
        return this.height / this.rows.length;
    }

    x(time) {
        return Timeline.LEFT + ((time - this.time.first) / this.time.length) * this.width;
    }

    y(lane) {
        return Timeline.TOP + (lane - this.rows.first) * this.laneHeight;
    }

    /** The first visible lane, and the one after the last. */
    visibleLanes() {
        return [Math.floor(this.rows.first), Math.min(Math.ceil(this.rows.last), this.lanes.length)];
    }

    forEachVisibleCall(visit) {
        const [first, end] = this.visibleLanes();
        for (let lane = first; lane < end; ++lane)
            this.lanes[lane].forEachCall(this.time.first, this.time.last, (from, to, site, late) =>
                visit(lane, from, to, site, late));
    }

    redrawSoon() {
        this.frame ??= requestAnimationFrame(() => {
            this.frame = null;
            this.draw();
        });
    }

    draw() {
        const context = freshContext(this.canvas, Timeline.TOP + this.height);
        this.width = Math.max(this.canvas.clientWidth - Timeline.LEFT - Timeline.RIGHT, 1);
        this.drawAxes(context);
        this.drawLateRanks(context);
        context.beginPath();
        context.rect(Timeline.LEFT, Timeline.TOP, this.width, this.height);
        context.clip();
        this.drawLanes(context);
        if (this.laneHeight >= 14) this.drawNames(context);
        this.drawWaits(context);
        const [first, end] = this.visibleLanes();
        byId("view").textContent = `Showing ${timeText(this.time.length)} from ${timeText(this.time.first)}, ` +
            `ranks ${this.lanes[first].rank}\u2013${this.lanes[end - 1].rank}.`;
    }

    drawAxes(context) {
        context.fillStyle = colour("quiet");
        const step = roundStep((this.time.length / this.width) * 110);
        const [unit, name] = [[1e9, "s"], [1e6, "ms"], [1e3, "\u00b5s"], [1, "ns"]].find(
            ([size]) => size <= Math.max(this.time.last, 1));
        const decimals = Math.max(0, Math.ceil(Math.log10(unit / step)));
        for (let tick = Math.ceil(this.time.first / step), count = 0; count < 100; ++tick, ++count) {
            const x = Math.round(this.x(tick * step));
            const label = `${((tick * step) / unit).toFixed(decimals)} ${name}`;
            if (x + 4 + context.measureText(label).width > Timeline.LEFT + this.width) break;
            context.fillRect(x, 4, 1, Timeline.TOP - 4);
            context.fillText(label, x + 4, 10);
        }
        context.textAlign = "right";
        context.fillText("rank", Timeline.LEFT - 8, 10);
        const every = roundStep(16 / this.laneHeight);
        for (let lane = Math.ceil((this.rows.first - 0.5) / every) * every; lane + 0.5 < this.rows.last; lane += every)
            context.fillText(this.lanes[Math.abs(lane)].name, Timeline.LEFT - 8, Math.max(this.y(lane + 0.5), 26));
        context.textAlign = "left";
    }

    /** A bar beside each lane, for the time of the visible calls of any rank that waited for it. */
    drawLateRanks(context) {
        const [first, last] = [this.time.first, this.time.last];
        const times = new Map();
        for (const lane of this.lanes)
            lane.forEachCall(first, last, (from, to, site, late) => {
                if (late >= 0) times.set(late, (times.get(late) ?? 0) + Math.min(to, last) - Math.max(from, first));
            });
        const left = Timeline.LEFT + this.width + 8;
        context.fillText("waited for", left, 10);
        context.fillStyle = colour("late");
        const ranking = [...times].sort((one, other) => other[1] - one[1]);
        const thickness = clamp(this.laneHeight - 2, 3, 10);
        for (const [rank, time] of ranking) {
            const y = this.y(this.laneOfRank.get(rank) + 0.5);
            if (!(y >= Timeline.TOP && y <= Timeline.TOP + this.height)) continue;
            context.fillRect(left, y - thickness / 2, (32 * time) / ranking[0][1], thickness);
            if (rank === ranking[0][0]) context.fillText(rank, left + 36, Math.min(y, Timeline.TOP + this.height - 6));
        }
    }

    drawLanes(context) {
        const [first, end] = this.visibleLanes();
        const width = Math.ceil(this.width * devicePixelRatio);
        const perRow = Math.ceil((end - first) / (this.height + 2));
        const image = new ImageData(width, Math.ceil((end - first) / perRow));
        const [alive, inMpi, waiting] = [0, 1, 2].map(() => new Float32Array(width));
        const [origin, scale] = [this.time.first, width / this.time.length];
        const cover = (pixels, from, to) => {
            const left = Math.max((from - origin) * scale, 0);
            const right = Math.min((to - origin) * scale, width);
            for (let pixel = Math.floor(left); pixel < right; ++pixel)
                pixels[pixel] += Math.min(pixel + 1, right) - Math.max(pixel, left);
        };
        const [outsideColour, mpiColour, waitingColour] = ["outside", "mpi", "waiting"].map(channels);
        const data = image.data;
        for (let row = 0, at = 0; row < image.height; ++row) {
            const lanes = this.lanes.slice(first + row * perRow, Math.min(first + (row + 1) * perRow, end));
            for (const pixels of [alive, inMpi, waiting]) pixels.fill(0);
            for (const lane of lanes) {
                cover(alive, lane.rankProfile.start, lane.rankProfile.end);
                lane.forEachCall(origin, this.time.last, (from, to, site, late) =>
                    cover(late < 0 ? inMpi : waiting, from, to));
            }
            for (let pixel = 0; pixel < width; ++pixel, at += 4) {
                const whole = Math.max(alive[pixel], inMpi[pixel] + waiting[pixel]);
                if (whole === 0) continue;
                const mpi = inMpi[pixel] / whole;
                const wait = waiting[pixel] / whole;
                for (let channel = 0; channel < 3; ++channel)
                    data[at + channel] = outsideColour[channel] * (1 - mpi - wait) + mpiColour[channel] * mpi +
                        waitingColour[channel] * wait;
                data[at + 3] = (255 * whole) / lanes.length;
            }
        }
        const height = image.height * perRow * this.laneHeight;
        drawStretched(context, image, Timeline.LEFT, this.y(first), this.width, height);
        const gap = this.laneHeight > 14 ? 2 : 1;
        if (this.laneHeight >= 6)
            for (let lane = first + 1; lane <= end; ++lane)
                context.clearRect(Timeline.LEFT, Math.round(this.y(lane)) - 1, this.width, gap);
    }

    drawNames(context) {
        this.forEachVisibleCall((lane, from, to, site, late) => {
            const left = Math.max(this.x(from), Timeline.LEFT) + 4;
            const room = Math.min(this.x(to), Timeline.LEFT + this.width) - left - 4;
            if (room < 30) return;
            const name = profile.sites[site].function;
            const texts = late < 0 ? [name] : [`${name}, for rank ${late}`, `for rank ${late}`, `for ${late}`];
            context.fillStyle = late < 0 ? "#fff" : colour("ink");
            const fitting = texts.find((text) => context.measureText(text).width <= room);
            if (fitting) context.fillText(fitting, left, this.y(lane + 0.5));
        });
    }

    /** A line runs from the end of each wait to a dot on the late rank. Where lines would hide the lanes, only dots. */
    drawWaits(context) {
        const lines = [];
        const dots = new Set();
        const shortest = (3 * this.time.length) / this.width;
        const columns = Math.ceil(Timeline.LEFT + this.width) + 1;
        this.forEachVisibleCall((lane, from, to, site, late) => {
            if (late < 0 || to - from < shortest || to > this.time.last || !this.laneOfRank.has(late)) return;
            const [x, lateLane] = [Math.round(this.x(to)), this.laneOfRank.get(late)];
            dots.add(lateLane * columns + x);
            if (lines.length <= 400) lines.push([x, lane, lateLane]);
        });
        context.fillStyle = context.strokeStyle = colour("late");
        for (const [x, lane, lateLane] of lines.length <= 400 ? lines : [])
            context.fillRect(x - 0.5, this.y(lane + 0.5), 1, (lateLane - lane) * this.laneHeight);
        const radius = dots.size > 2000 ? 1 : clamp(this.laneHeight / 4, 2, 3.5);
        for (const dot of [...dots].filter((_, index) => index % Math.ceil(dots.size / 20000) === 0)) {
            context.beginPath();
            context.arc(dot % columns, this.y(Math.floor(dot / columns) + 0.5), radius, 0, 2 * Math.PI);
            context.fill();
        }
    }

    /** Frames what the late rank did during a call. It is an element, so that pointing needs no new drawing. */
    markLateRank(call) {
        const y = this.y(this.laneOfRank.get(call?.late));
        const mark = byId("mark");
        mark.hidden = !(y + this.laneHeight > Timeline.TOP && y < Timeline.TOP + this.height);
        if (mark.hidden) return;
        const [left, right] = [call.from, call.to].map((time) => this.x(clamp(time, this.time.first, this.time.last)));
        for (const [name, value] of Object.entries({ left, top: y, width: right - left, height: this.laneHeight }))
            mark.style[name] = `${value}px`;
    }

    /** Where the pointer is, as fractions of the visible time and lanes. */
    fractionsAt(pointer) {
        const box = this.canvas.getBoundingClientRect();
        return [(pointer.clientX - box.left - Timeline.LEFT) / this.width,
                (pointer.clientY - box.top - Timeline.TOP) / this.height];
    }

    hover(pointer) {
        const [across, down] = pointer ? this.fractionsAt(pointer) : [-1, -1];
        const index = Math.floor(this.rows.first + down * this.rows.length);
        const lane = across >= 0 && across <= 1 && down >= 0 ? this.lanes[index] : undefined;
        const [time, slack] = [this.time.first + across * this.time.length, this.time.length / this.width];
        let call = null;
        lane?.forEachCall(time - slack, time + slack, (from, to, site, late) => {
            if (!call || to - from > call.to - call.from) call = { from, to, site, late };
        });
        this.markLateRank(call);
        const lines = [];
        if (lane)
            lines.push(`rank ${lane.rank}${lane.thread ? `, thread ${lane.thread},` : ""} on ${lane.rankProfile.host}`);
        if (call) {
            const site = profile.sites[call.site];
            lines.push(`${site.function} at ${site.place}`);
            lines.push(`${timeText(call.to - call.from)} from ${timeText(call.from)}`);
            if (call.late >= 0) lines.push(`waited for rank ${call.late}`);
        }
        showTip(pointer, lines);
    }

    listen() {
        const on = (target, type, act) => target.addEventListener(type, (event) => {
            act(event);
            this.hover(null);
            this.redrawSoon();
        }, { passive: false });
        const reset = () => [this.time, this.rows].forEach((span) => span.zoom(0));
        let grip = null;
        on(this.canvas, "wheel", (event) => {
            event.preventDefault();
            const [across, down] = this.fractionsAt(event).map((fraction) => clamp(fraction, 0, 1));
            const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
            // With Shift, some systems report the wheel as horizontal.
            if (event.shiftKey) this.rows.zoom(Math.exp((-(event.deltaY || event.deltaX) * unit) / 300), down);
            else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.time.pan((event.deltaX * unit) / this.width);
            else this.time.zoom(Math.exp((-event.deltaY * unit) / 300), across);
        });
        on(this.canvas, "pointerdown", (event) => {
            this.canvas.setPointerCapture(event.pointerId);
            grip = this.fractionsAt(event);
        });
        this.canvas.addEventListener("lostpointercapture", () => (grip = null));
        this.canvas.addEventListener("pointerleave", () => this.hover(null));
        this.canvas.addEventListener("pointermove", (event) => {
            this.hover(grip ? null : event);
            if (!grip) return;
            const [across, down] = this.fractionsAt(event);
            this.time.pan(grip[0] - across);
            this.rows.pan(grip[1] - down);
            grip = [across, down];
            this.redrawSoon();
        });
        const keys = new Map([
            ["ArrowLeft", () => this.time.pan(-0.2)], ["ArrowRight", () => this.time.pan(0.2)],
            ["ArrowUp", () => this.rows.pan(-0.2)], ["ArrowDown", () => this.rows.pan(0.2)],
            ["+", () => this.time.zoom(2)], ["-", () => this.time.zoom(0.5)],
            ["PageUp", () => this.rows.zoom(0.5)], ["PageDown", () => this.rows.zoom(2)], ["Home", reset],
        ]);
        on(this.canvas, "keydown", (event) => {
            if (!keys.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
            event.preventDefault();
            keys.get(event.key)();
        });
        on(byId("zoom-in"), "click", keys.get("+"));
        on(byId("zoom-out"), "click", keys.get("-"));
        on(byId("reset"), "click", reset);
        on(this.canvas, "dblclick", reset);
        addEventListener("resize", () => this.redrawSoon());
    }
}

if (profile.trace.note) byId("dropped").textContent = `${profile.trace.note} Dropped calls show as time outside MPI.`;
const timeline = new Timeline(byId("timeline"));
