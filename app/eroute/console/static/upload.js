// The server refuses an oversized body unread, which a browser shows only as a broken connection.
const input = document.querySelector("input[type=file]");
const limit = Number(input.dataset.limit);

input.addEventListener("change", () => {
  const tooLarge = input.files[0]?.size > limit;
  input.setCustomValidity(tooLarge ? `The limit is ${limit / 2 ** 20} MiB. Upload a random sample of it.` : "");
});
