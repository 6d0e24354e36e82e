// What the parts of the page share. Names from the program reach the page only as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const profile = JSON.parse(byId("profile-data").textContent);
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

function scaled(value, step, units) {
    let unit = 0;
    for (; value >= step - 0.5 && unit + 1 < units.length; ++unit) value /= step;
    return `${value.toFixed(unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

const timeText = (time) => (time === 0 ? "0" : scaled(time, 1000, ["ns", "\u00b5s", "ms", "s"]));
const bytesText = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]);
const countText = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
const percentText = (part, whole) => `${whole === 0 ? 0 : Math.round((100 * part) / whole)}%`;
const placeText = (place) => (place.endsWith(")") ? place : place.slice(place.lastIndexOf("/") + 1));

function runsText(runs) {
    const shown = runs.slice(0, 5).map(([first, last]) => (first === last ? first : `${first}\u2013${last}`));
    const more = sum(runs.slice(5), ([first, last]) => last - first + 1);
    return shown.join(", ") + (more === 0 ? "" : ` and ${more} more`);
}

function append(parent, tag, text = "", className = "") {
    return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

/** Shows lines of text beside the pointer, or hides them if there are none. */
function showTip(pointer, lines = []) {
    const tip = byId("tip");
    tip.hidden = lines.length === 0;
    if (tip.hidden) return;
    tip.textContent = lines.join("\n");
    tip.style.left = tip.style.top = "0"; // So that it is measured at its full width.
    const beside = (at, size, room) => `${Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14)}px`;
    const { clientWidth, clientHeight } = document.documentElement;
    const [width, height] = [tip.offsetWidth, tip.offsetHeight];
    tip.style.left = beside(pointer.clientX, width, clientWidth);
    tip.style.top = beside(pointer.clientY, height, clientHeight);
}

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const channels = (name) => [1, 3, 5].map((at) => parseInt(colour(name).slice(at, at + 2), 16));

/** Clears the canvas and gives it a height. The context draws in CSS pixels, at the screen's resolution. */
function freshContext(canvas, height) {
    canvas.style.height = `${height}px`;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "12px system-ui, sans-serif";
    context.textBaseline = "middle";
    context.imageSmoothingEnabled = false;
    return context;
}

function drawStretched(context, image, ...rectangle) {
    const source = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
    source.getContext("2d").putImageData(image, 0, 0);
    context.drawImage(source, ...rectangle);
}

/** The least of 1, 2, 5, 10, 20 and so on that reaches `least`. */
function roundStep(least) {
    const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
    return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}
