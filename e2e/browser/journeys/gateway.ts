// The console as AWS serves it: under a stage's path, with every file and answer passing through a Lambda.
import { finish, look, page, scene, see, signIn, step } from "./person.ts";

await step("the fleet shows, and leads to the failing service", async () => {
  await signIn(scene.token);
  await see("prod-1");
  await look("gateway");
  await page.getByRole("link", { name: "checkout" }).first().click();
  await page.getByRole("heading", { name: "checkout", level: 1 }).waitFor();
  await see("Degraded");
});

await finish();
