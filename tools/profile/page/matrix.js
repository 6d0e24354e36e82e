// The traffic matrix: senders down, receivers across. In a job of over 512 ranks a cell sums a block of them.

class TrafficMatrix {
    static MARGIN = 48;

    constructor(canvas) {
        this.canvas = canvas;
        this.block = Math.ceil(profile.size / 512);
        this.side = Math.ceil(profile.size / this.block);
        for (const id of ["traffic-kind", "traffic-unit"]) byId(id).addEventListener("change", () => this.draw());
        canvas.addEventListener("pointermove", (event) => showTip(event, this.describe(event)));
        canvas.addEventListener("pointerleave", (event) => showTip(event));
        addEventListener("resize", () => this.draw());
        this.draw();
    }

    get cell() {
        return Math.max(this.canvas.clientWidth - TrafficMatrix.MARGIN, 1) / this.side;
    }

    addUp() {
        const kind = byId("traffic-kind").value;
        const [point, internal] = [Number(kind !== "internal"), Number(kind !== "point")];
        this.messages = new Float64Array(this.side ** 2);
        this.bytes = new Float64Array(this.side ** 2);
        for (const [from, to, messages, bytes, internalMessages, internalBytes] of profile.traffic) {
            const at = Math.floor(from / this.block) * this.side + Math.floor(to / this.block);
            this.messages[at] += point * messages + internal * internalMessages;
            this.bytes[at] += point * bytes + internal * internalBytes;
        }
    }

    draw() {
        this.addUp();
        const unit = byId("traffic-unit").value;
        const values = this[unit];
        const most = values.reduce((found, value) => Math.max(found, value), 0);
        const least = values.reduce((found, value) => (value > 0 ? Math.min(found, value) : found), most);
        const image = new ImageData(this.side, this.side);
        const [empty, light, dark] = [[244, 246, 248], [176, 205, 236], [10, 42, 92]];
        const data = image.data;
        for (let at = 0; at < values.length; ++at) {
            const depth = most > least ? Math.log(values[at] / least) / Math.log(most / least) : 1;
            for (let channel = 0; channel < 3; ++channel)
                data[4 * at + channel] =
                    values[at] === 0 ? empty[channel] : light[channel] + depth * (dark[channel] - light[channel]);
            data[4 * at + 3] = 255;
        }
        const context = freshContext(this.canvas, this.canvas.clientWidth);
        const [margin, length] = [TrafficMatrix.MARGIN, this.cell * this.side];
        drawStretched(context, image, margin, margin, length, length);
        if (this.cell >= 8)
            for (let line = 1; line < this.side; ++line) {
                context.clearRect(Math.round(margin + line * this.cell), margin, 1, length);
                context.clearRect(margin, Math.round(margin + line * this.cell), length, 1);
            }
        this.drawAxes(context, margin, length);
        const text = unit === "bytes" ? bytesText : (count) => counted(count, "message");
        byId("scale").textContent = most === 0 ? "There was none." :
            most === least ? `Each dark cell is ${text(most)}.` :
            `From ${text(least)} (light) to ${text(most)} (dark), on a logarithmic scale.`;
    }

    drawAxes(context, margin, length) {
        context.fillStyle = colour("quiet");
        context.textAlign = "center";
        context.fillText("to rank", margin + length / 2, margin - 30);
        context.fillText("from", margin / 2, margin - 10);
        const step = roundStep((44 / this.cell) * this.block);
        for (let rank = 0; rank < profile.size; rank += step) {
            const at = margin + (Math.floor(rank / this.block) + 0.5) * this.cell;
            context.textAlign = "center";
            context.fillText(rank, at, margin - 10);
            context.textAlign = "right";
            context.fillText(rank, margin - 6, Math.max(at, margin + 4));
        }
    }

    describe(pointer) {
        const box = this.canvas.getBoundingClientRect();
        const [row, column] = [pointer.clientY - box.top, pointer.clientX - box.left].map(
            (at) => Math.floor((at - TrafficMatrix.MARGIN) / this.cell));
        if (Math.min(row, column) < 0 || Math.max(row, column) >= this.side) return [];
        const ranks = (index) => `${this.block === 1 ? "rank" : "ranks"} ` +
            runsText([[index * this.block, Math.min((index + 1) * this.block, profile.size) - 1]]);
        const at = row * this.side + column;
        return [`from ${ranks(row)} to ${ranks(column)}`,
                `${counted(this.messages[at], "message")}, ${bytesText(this.bytes[at])}`];
    }
}

new TrafficMatrix(byId("matrix"));
