import { render } from 'preact';
import { App } from './app';
import { connectToHost } from './host';

const root = document.body.appendChild(document.createElement('main'));
connectToHost(() => render(<App />, root));
