export function boardPage(notes) {
  return `<!doctype html>
<html lang="en">
  <title>Pinboard</title>
  <h1>Pinboard</h1>
  <form method="post" action="/notes">
    <label>Note <input name="text" required></label>
    <button>Pin it</button>
  </form>
  <ul>${notes.map(noteItem).join('')}</ul>
</html>`;
}

function noteItem({ text, pinnedAt }) {
  return `<li>${escapeHtml(text)} <time>${pinnedAt.toISOString()}</time></li>`;
}

function escapeHtml(text) {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
