import { render } from 'preact';
import { App } from './app';
import { connectToHost } from './host';
import { keepFocus } from './keep-focus';
import { actOnce } from './one-action';

const root = document.body.appendChild(document.createElement('main'));
keepFocus(root);
actOnce(root);
connectToHost(() => render(<App />, root));
