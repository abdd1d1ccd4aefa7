import { createJimp } from '@jimp/core';
import gif from '@jimp/js-gif';
import jpeg from '@jimp/js-jpeg';
import png from '@jimp/js-png';
import { methods as resize } from '@jimp/plugin-resize';

/** Only what scaling needs: the whole of Jimp is several times the size. Load this file with import(). */
export const Jimp = createJimp({ formats: [gif, jpeg, png], plugins: [resize] });
