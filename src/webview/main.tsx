import { render } from 'preact';
import { App } from './app';
import { connectToHost } from './host';
import { keepFocus } from './keep-focus';

const root = document.body.appendChild(document.createElement('main'));
keepFocus(root);
connectToHost(() => render(<App />, root));
