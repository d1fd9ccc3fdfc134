// Only `site serve` adds this: it loads the page again after each new build.
{
  const shown = document.currentScript.dataset.build;
  const poll = async () => {
    const answer = await fetch("/.build");
    if ((await answer.text()) === shown) setTimeout(poll, 500);
    else location.reload();
  };
  poll();
}
