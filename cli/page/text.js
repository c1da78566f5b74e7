// Numbers and names as the text views print them.
'use strict';

function scaled(value, units, ending = '') {
    let unit = 0;
    for (; value >= 999.5 && unit + 1 < units.length; unit++)
        value /= 1000;
    const decimals = unit === 0 ? 0 : value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
    return `${value.toFixed(decimals)} ${units[unit]}${ending}`;
}

const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB', 'PB'];
const COUNTS = new Intl.NumberFormat('en-US', {maximumFractionDigits: 2});

const format = {
    number: String,
    time: ns => scaled(ns, ['ns', 'µs', 'ms', 's']),
    bytes: bytes => scaled(bytes, BYTE_UNITS),
    bandwidth: bytes => scaled(bytes, BYTE_UNITS, '/s'),
    count: count => count > 0 && count < 0.005 ? '<0.01' : COUNTS.format(count),
    share: share => share > 0 && share < 0.0005 ? '<0.1%' : `${(share * 100).toFixed(1)}%`,
    change: change => change >= 9 ? `${(change + 1).toFixed(change < 98.95 ? 1 : 0)}x`
        : change === 0 ? '0%' : `${change > 0 ? '+' : ''}${(change * 100).toFixed(1)}%`,
};

const counted = (count, noun) => `${format.count(count)} ${noun}${count === 1 ? '' : 's'}`;
const linesIn = text => text.split('\n').filter(Boolean);
const sum = values => values.reduce((total, value) => total + value, 0);
const distinct = values => [...new Set(values)].filter(Boolean);

// Controls, direction overrides and invisible characters become escapes: shown, never obeyed.
function visible(text) {
    const hidden = /[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff]/g;
    return text.replace(hidden, character => {
        const code = character.charCodeAt(0);
        const [prefix, digits] = code < 0x80 ? ['\\x', 2] : ['\\u', 4];
        return {'\n': '\\n', '\r': '\\r', '\t': '\\t'}[character] ??
            prefix + code.toString(16).padStart(digits, '0');
    });
}

// Whether `text` has every word of `query`, in any case.
function matches(text, query) {
    const lower = visible(text).toLowerCase();
    return query.toLowerCase().split(/\s+/).every(word => lower.includes(word));
}

function firstOf(texts, total = texts.length) {
    const listed = texts.slice(0, 3);
    return listed.join('; ') + (total > listed.length ? '; and others' : '');
}
