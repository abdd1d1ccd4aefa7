export const MAX_IMAGE_BYTES = 20_000_000;
export const MAX_IMAGES = 5;
