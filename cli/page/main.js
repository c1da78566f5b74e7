// Builds the page from the JSON that follows it in the file: see cli/common/json.h.
'use strict';

function wholePage() {
    if (!document.getElementById('data-end'))
        return caveats(['This file is cut short, so it shows nothing. Write it again.']);
    const {id, content} = document.querySelector('template');
    return (id === 'data-comparison' ? comparisonPage : reportPage)(JSON.parse(content.textContent));
}

document.addEventListener('DOMContentLoaded', () => {
    replace(document.querySelector('main'), wholePage());
});

document.addEventListener('keydown', event => {
    const search = document.querySelector('input[type=search]');
    if (event.key === '/' && search && !(event.target instanceof HTMLInputElement)) {
        event.preventDefault();
        search.focus();
    }
});
